"""What a model predicts: the scheme's subclasses, a tree over them, and the scheme's own texts."""

import dataclasses
import logging
from collections.abc import Collection, Sequence

from cspc_jax.config_schema import DataSettings, ModelSettings
from cspc_jax.downloads.titles import downloaded_titles
from cspc_jax.errors import CspcError
from cspc_jax.files.sources import SAMPLE
from cspc_jax.labels.aggregation import Parents, label_tree
from cspc_jax.labels.groups import MainGroup, long_texts, main_groups, short_texts
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.titles import TitleList, read_title_list
from cspc_jax.patents.record import Patent

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Titles:
    ipc: TitleList | None  # Gives the labels. Without it, the training patents do.
    cpc: TitleList | None
    as_training_data: bool

    @property
    def subclasses(self) -> list[str] | None:
        return Scheme.from_title_list(self.ipc).subclasses if self.ipc else None


@dataclasses.dataclass(frozen=True)
class LabelSpace:
    scheme: Scheme
    parents: Parents
    ipc_symbols: Collection[str] = ()
    # The rest is empty unless the scheme is training data.
    groups: Sequence[MainGroup] = ()
    short_texts: Sequence[Patent] = ()  # Each one's id is its main group, or its subclass.
    long_texts: Sequence[tuple[str, str]] = ()

    def known(self, truths: Sequence[Sequence[str]]) -> list[list[str]]:
        """Each patent's subclasses that are labels."""
        return [[symbol for symbol in truth if symbol in self.scheme.columns] for truth in truths]


def load_titles(settings: DataSettings, as_training_data: bool) -> Titles:
    ipc_path = settings.titles or downloaded_titles("ipc")
    cpc_path = settings.group_titles or downloaded_titles("cpc")
    if not settings.source:
        ipc_path, cpc_path = settings.titles or SAMPLE / "titles.txt", settings.group_titles
    ipc = cpc = None
    if ipc_path and ipc_path != "none":
        ipc = read_title_list(ipc_path)
    if as_training_data and cpc_path and cpc_path != "none":
        cpc = read_title_list(cpc_path)
    if ipc and ipc.is_cpc:
        raise CspcError("data.titles is a CPC list. Give it as data.group_titles, and WIPO's here.")
    if not ipc:
        _log.warning(
            "No IPC titles (data.titles): the labels are the training patents' subclasses."
        )
    if as_training_data and not cpc:
        _log.warning(
            "No CPC titles (data.group_titles): rare and unseen subclasses will be weaker. "
            "`cspc download titles` fetches both lists."
        )
    return Titles(ipc, cpc, as_training_data)


def load_labels(
    titles: Titles, truths: dict[str, list[tuple[str, ...]]], settings: ModelSettings
) -> LabelSpace:
    """`truths` has the subclasses of each split's patents."""
    if titles.ipc:
        scheme = Scheme.from_title_list(titles.ipc)
    else:
        scheme = Scheme.from_symbols(symbol for truth in truths["train"] for symbol in truth)
    labels = LabelSpace(scheme, label_tree(scheme, settings.tree, settings.tree_height))
    _check(labels, truths)
    if not titles.as_training_data:
        return labels
    listed = titles.cpc or titles.ipc  # WIPO's full list has groups too, though fewer.
    groups = main_groups(listed, scheme) if listed else []
    return dataclasses.replace(
        labels,
        ipc_symbols=titles.ipc.titles if titles.ipc else (),
        groups=groups,
        short_texts=short_texts(groups, scheme),
        long_texts=long_texts(groups, scheme),
    )


def _check(labels: LabelSpace, truths: dict[str, list[tuple[str, ...]]]) -> None:
    for complaint in labels.scheme.complaints_about(t for split in truths.values() for t in split):
        _log.warning("%s", complaint)
    train = labels.known(truths["train"])
    if unlabelled := train.count([]):
        _log.warning("%d training patents have no code in the scheme: unused.", unlabelled)
    if not any(train):
        raise CspcError("No training patent has a code in the scheme. Check data.titles.")
