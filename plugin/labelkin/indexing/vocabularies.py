"""How `index` changes a collection's vocabulary."""

from collections.abc import Mapping

from labelkin.folder import StoredVocabulary
from labelkin_indexer.errors import InputError
from labelkin_indexer.formats.resolving import extended
from labelkin_indexer.vocabulary import Label, Vocabulary


def check_same_system(old: Vocabulary, given: Vocabulary) -> None:
    if not given:
        raise InputError("the vocabulary holds no label")
    # A table states no system, so its ids have to tell.
    is_alike = given.system == old.system or (given.system is None and given.keys() & old.keys())
    if old.system and not is_alike:
        raise InputError(
            f"the collection's labels are {old.system}, and the vocabulary's are "
            f"{given.system or 'not'}; index it under another name"
        )


def next_vocabulary(
    old: StoredVocabulary, given: Vocabulary | None, names: Mapping[str, str], system: str | None
) -> StoredVocabulary:
    """The given vocabulary in place of the old one, with what the documents add to either."""
    if given is None:
        grown = extended(old.vocabulary, names, grows=not old.from_files, system=system)
        return StoredVocabulary(grown, old.from_files)
    if given.system is None and old.vocabulary.system:
        given = Vocabulary(given.values(), system=old.vocabulary.system)
    # Stored documents still use the codes that they brought with them.
    brought = {
        label.id: ""
        for label in old.vocabulary.values()
        if not old.from_files or _is_unlisted(label, old.vocabulary)
    }
    return StoredVocabulary(extended(given, brought | dict(names), grows=False), from_files=True)


def differences(old: Vocabulary, new: Vocabulary) -> dict[str, int]:
    """Counts under the names of `IndexReport`'s fields."""
    altered = [] if new is old else [each for each in old if old[each] != new.get(each, old[each])]
    renamed = sum(old[each].name != new[each].name for each in altered)
    return {
        "labels_added": sum(each not in old for each in new),
        "labels_renamed": renamed,
        "labels_removed": sum(each not in new for each in old),
        "labels_changed": len(altered) - renamed,
    }


def _is_unlisted(label: Label, vocabulary: Vocabulary) -> bool:
    parents = [vocabulary[parent] for parent in vocabulary.parents(label.id)]
    return not label.assignable and any(parent.name == label.name for parent in parents)
