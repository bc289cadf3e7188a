from .attractors import convergence as convergence
from .attractors import heat_map as heat_map
from .attractors import metagene_scatter as metagene_scatter
from .attractors import top_genes as top_genes
