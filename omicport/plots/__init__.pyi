from .attractors import convergence as convergence
from .attractors import heat_map as heat_map
from .attractors import metagene_scatter as metagene_scatter
from .attractors import top_genes as top_genes
from .classifiers import code_histogram as code_histogram
from .classifiers import roc as roc
from .classifiers import scores_by_class as scores_by_class
