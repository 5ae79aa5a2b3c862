"""Every error that labelkin raises on purpose. A message is one line: the cause, then a remedy."""


class LabelkinError(Exception):
    """The base of all of labelkin's errors."""


class InputError(LabelkinError):
    """A file, document, text or option that labelkin cannot use."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class NotFoundError(LabelkinError):
    """No collection, label or index has that name."""


class NotTrainedError(LabelkinError):
    """The collection has no model yet."""


class BusyError(LabelkinError):
    """Another process is writing to the collection."""


class StorageError(LabelkinError):
    """What is stored cannot be read or written: a full disk, a damaged file, a newer format."""


class ClusterError(LabelkinError):
    """The search server is unreachable, refused a request or answered only in part."""


class LabelkinWarning(UserWarning):
    """Something that does not stop the work, but changes what its result means."""
