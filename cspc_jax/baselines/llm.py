"""A language model behind an OpenAI-compatible endpoint, asked for each patent's subclasses."""

import concurrent.futures
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import httpx
import numpy as np
from tqdm import tqdm

from cspc_jax.baselines.chat import Chat
from cspc_jax.evaluation.decision import MOST_ASSIGNED
from cspc_jax.evaluation.held_out import Scores
from cspc_jax.patents.symbols import parse_codes, subclasses_of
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
        chat = Chat(client, settings.endpoint, settings.model, settings.answer_tokens)
        for name, split in inputs.held_out.items():
            answers = pool.map(
                lambda x: chat.answer(_messages(x, settings.characters)), split.texts
            )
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
    if chat.cut_off:
        _log.warning(
            "Warning: %d answers were cut off. They count, but are not kept. Raise "
            "baseline.answer_tokens, in a new --workdir.",
            chat.cut_off,
        )
    return scores


def _messages(texts: Sequence[str], characters: int) -> list[dict[str, str]]:
    title, abstract, *claims = texts
    patent = f"Title: {title}\nAbstract: {abstract}\nClaims: {' '.join(claims)}"
    return [
        {"role": "system", "content": _TASK},
        {"role": "user", "content": f"{patent[:characters]}\n\nIPC subclasses:"},
    ]
