# Writes the samples that need only R and its Matrix package. Run it in this folder: Rscript make_studies.R
# R defers as.character() of numbers, so these names are saved as the numbers themselves.
whole <- c(100000L, 7L, 1200000L)
doubles <- c(0.1 + 0.2, 1e5, 123456.7, 1e-4, 1 / 3, 1234567890123456, -2.5e-20)
saveRDS(matrix(1:21 / 2, 3, dimnames = list(as.character(whole), as.character(doubles))), "deferred.rds")
writeLines(c(as.character(whole), as.character(doubles)), "deferred.txt")

counts <- matrix(c(5, 0, 9, 0, 2, 0, 7, 1, 0, 0, 3, 8), 4, dimnames = list(paste0("g", 1:4), c("a", "b", "c")))
saveRDS(Matrix::Matrix(counts, sparse = TRUE), "sparse.rds")
saveRDS(list(x = t(counts), y = factor(c(c = "ill", a = "well", b = "well"))), "beside.rds")
# As edgeR defines its class.
setClass("DGEList", representation("list"))
samples <- data.frame(group = factor(c("well", "well", "ill")), lib.size = colSums(counts))
saveRDS(new("DGEList", list(counts = counts, samples = samples)), "dge_list.rds")
saveRDS(list(mitotic = c("CDK1", "TOP2A"), immune = c(CD53 = 0.9, PTPRC = 0.8)), "signatures.rds")
saveRDS(data.frame(chr = "8", start = c(1e5, 2e5), row.names = c("MYC", "PVT1")), "positions.rds")
