"""Fast, exact scores for clusterings, and the number of clusters in your data."""

from fastclust._agreement.match import Match, match
from fastclust._agreement.matrices import (
    consensus_score,
    contingency_matrix,
    expected_mutual_information,
    pair_confusion_matrix,
)
from fastclust._agreement.scores import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    bcubed_precision_recall_f1,
    clustering_accuracy_score,
    completeness_score,
    fowlkes_mallows_score,
    homogeneity_completeness_v_measure,
    homogeneity_score,
    mutual_info_score,
    normalized_mutual_info_score,
    pair_jaccard_score,
    pair_precision_recall_f1,
    purity_score,
    rand_score,
    v_measure_score,
    variation_of_information,
)
from fastclust._batch.cluster_tree import ClusterTree, cluster_tree
from fastclust._batch.compare import Comparison, compare
from fastclust._batch.evaluate import evaluate
from fastclust._batch.ranking import Evaluation
from fastclust._execution.costs import TooSlowError
from fastclust._geometry.dbcv.score import dbcv_score
from fastclust._geometry.dispersion import (
    calinski_harabasz_score,
    davies_bouldin_score,
    within_cluster_dispersion,
    xie_beni_score,
)
from fastclust._geometry.dunn import dunn_score
from fastclust._geometry.silhouette.api import silhouette, silhouette_samples, silhouette_score
from fastclust._geometry.silhouette.batches import batch_silhouette_score
from fastclust._geometry.silhouette.result import Silhouette
from fastclust._graphs.api import lisi, modularity_score, neighbors
from fastclust._inputs.parameters import InvalidParameterError
from fastclust._precompile import precompile
from fastclust._selection.elbow import find_elbow
from fastclust._selection.gap import Gap, gap_statistic
from fastclust._selection.result import Selection
from fastclust._selection.scorers import Scorer, make_scorer
from fastclust._selection.select import select_k
from fastclust._stability.api import stability
from fastclust._stability.result import Stability
from fastclust._table import Table

__version__ = "0.2.0"

__all__ = [
    "ClusterTree",
    "Comparison",
    "Evaluation",
    "Gap",
    "InvalidParameterError",
    "Match",
    "Scorer",
    "Selection",
    "Silhouette",
    "Stability",
    "Table",
    "TooSlowError",
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "batch_silhouette_score",
    "bcubed_precision_recall_f1",
    "calinski_harabasz_score",
    "cluster_tree",
    "clustering_accuracy_score",
    "compare",
    "completeness_score",
    "consensus_score",
    "contingency_matrix",
    "davies_bouldin_score",
    "dbcv_score",
    "dunn_score",
    "evaluate",
    "expected_mutual_information",
    "find_elbow",
    "fowlkes_mallows_score",
    "gap_statistic",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "lisi",
    "make_scorer",
    "match",
    "modularity_score",
    "mutual_info_score",
    "neighbors",
    "normalized_mutual_info_score",
    "pair_confusion_matrix",
    "pair_jaccard_score",
    "pair_precision_recall_f1",
    "precompile",
    "purity_score",
    "rand_score",
    "select_k",
    "silhouette",
    "silhouette_samples",
    "silhouette_score",
    "stability",
    "v_measure_score",
    "variation_of_information",
    "within_cluster_dispersion",
    "xie_beni_score",
]

# Pickles then name each class where users find it, which will not move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
