"""A language model behind an OpenAI-compatible endpoint, asked for each patent's subclasses."""

import concurrent.futures
import functools
import hashlib
import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from tqdm import tqdm

from cspc_jax.errors import CspcError, first_line
from cspc_jax.evaluation.decision import MOST_ASSIGNED
from cspc_jax.evaluation.held_out import Scores
from cspc_jax.patents.symbols import parse_codes, subclasses_of
from cspc_jax.storage import cache_home, write_json
from cspc_jax.training.baseline import BaselineInputs

_TASK = (
    "You assign subclasses of the International Patent Classification (IPC) to a patent. A "
    "subclass is a letter, two digits and a letter. Answer with one to five subclasses, the best "
    "first, separated by commas, and nothing else."
)
_STEP = 0.05  # Scores fall by rank, and all stay above the 0.5 that TOP@k asks for.

_log = logging.getLogger(__name__)


def llm(inputs: BaselineInputs, workdir: Path) -> Scores:
    settings, columns = inputs.config.baseline, inputs.scheme.columns
    key = os.environ.get("CSPC_LLM_KEY", "").strip()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    scores = {}
    with (
        httpx.Client(headers=headers, timeout=600) as client,
        concurrent.futures.ThreadPoolExecutor(max(settings.requests, 1)) as pool,
    ):
        for name, split in inputs.held_out.items():
            answers = pool.map(functools.partial(_answer, client, settings), split.texts)
            scores[name], invented = np.zeros((len(split), len(columns))), 0
            for row, answer in enumerate(tqdm(answers, f"Asking, {name}", len(split), delay=3)):
                said = subclasses_of(parse_codes(answer))
                valid = [columns[symbol] for symbol in said if symbol in columns]
                invented += len(said) - len(valid)
                for rank, column in enumerate(valid[:MOST_ASSIGNED]):
                    scores[name][row, column] = 1 - _STEP * rank
            _log.info(
                "%s: %d of %d answers name no subclass of the scheme; %d other symbols dropped.",
                *(name, (~scores[name].any(1)).sum(), len(split), invented),
            )
    return scores


def _answer(client: httpx.Client, settings: Any, texts: Sequence[str]) -> str:
    title, abstract, *claims = texts
    patent = f"Title: {title}\nAbstract: {abstract}\nClaims: {' '.join(claims)}"
    request = {
        "model": settings.model,
        "messages": [
            {"role": "system", "content": _TASK},
            {"role": "user", "content": f"{patent[: settings.characters]}\n\nIPC subclasses:"},
        ],
        "temperature": 0,
        "max_tokens": settings.answer_tokens,
    }
    url = f"{settings.endpoint.rstrip('/')}/chat/completions"
    digest = hashlib.sha256(json.dumps([url, request]).encode()).hexdigest()
    cached = cache_home() / "answers" / f"{digest}.json"
    if cached.exists():
        return json.loads(cached.read_bytes())
    try:
        reply = client.post(url, json=request).raise_for_status().json()
        answer = str(reply["choices"][0]["message"]["content"] or "")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
        raise CspcError(
            f"{url} gave no answer ({first_line(error)}). Check baseline.endpoint, baseline.model "
            "and CSPC_LLM_KEY. The answers so far are kept."
        ) from error
    write_json(cached, answer)
    return answer
