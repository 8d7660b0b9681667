"""The README of an exported model."""

import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from cspc_jax.evaluation.tables import figures_table
from cspc_jax.labels.scheme import Scheme


def model_card(about: Mapping[str, Any], scheme: Scheme, megabytes: float) -> str:
    config = about["config"]
    source = config["data"]["source"] or "the bundled, model-written sample: a demonstration only"
    libraries = ", ".join(f"{name} {version}" for name, version in about["libraries"].items())
    return f"""---
library_name: cspc-jax
pipeline_tag: text-classification
language: en
tags: [patents, ipc]
---

# IPC subclass classifier ({config["name"]})

Assigns IPC subclasses to English patents from their title, abstract and claims.

```sh
cspc predict --model THIS_FOLDER patents.xml
```

- Encoder: {PurePath(config["encoder"]["name"]).name}, \
{"frozen" if config["encoder"]["frozen"] else "fine-tuned"}. Its licence applies to this model too.
- Labels: {len(scheme.subclasses)} subclasses, from {scheme.version}.
- Trained on {about["training_patents"]} patents of {source}.
- Size: {megabytes:.0f} MB. It holds the number, title and codes of each training patent.

## Scores

In percent. Macro averages are over the subclasses present in the split. The decision rule
and any blend were fitted on validation, so only the test column is an unbiased estimate.

{figures_table(about["figures"])}

## Limits

Rare subclasses, other languages, and patents unlike the training set get worse results.
The output is a suggestion, not an examiner's classification.

## Made with

{libraries}

```json
{json.dumps(config, indent=1)}
```
"""
