"""Everything that speaks to Elasticsearch or OpenSearch."""

from labelkin_indexer.stores.cluster.caller import search_as_caller
from labelkin_indexer.stores.cluster.store import ClusterStore

__all__ = ["ClusterStore", "search_as_caller"]
