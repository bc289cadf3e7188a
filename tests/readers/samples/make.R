# Writes the R samples beside this script. Run it in this folder: Rscript make.R
# It needs Bioconductor's Biobase and SummarizedExperiment.
m <- matrix(c(1.5, 2, NA, 4, 5, 6), 2, dimnames = list(c("007", "NA"), c("miR-1", "miR-2", "µ")))
frame <- data.frame(m, check.names = FALSE)
saveRDS(m, "matrix.rds", compress = "xz")
saveRDS(m, "ascii.rds", ascii = TRUE, compress = FALSE)
saveRDS(matrix(c(1L, NA, 3L, 4L), 2), "bare.rds", version = 2)
saveRDS(t(data.frame(frame, class = c("a", "b"), check.names = FALSE)), "text_matrix.rds")
saveRDS(cbind(frame, frame[1]), "duplicates.rds")
saveRDS(
  data.frame(
    class = factor(c("case", NA)), sample = rownames(m), frame, batch = factor(c(10, 20)), sick = c(TRUE, NA),
    drawn = as.Date(c("2024-03-01", NA)), row.names = NULL, check.names = FALSE
  ),
  "frame.rds"
)
fit <- function(x) x + 1
study <- list(counts = m, genes = 1:3)
save(frame, study, fit, file = "workspace.RData")
set <- Biobase::ExpressionSet(t(m))
set$class <- factor(c("case", "control"))
Biobase::fData(set)$symbol <- c("A", "B", "C")
saveRDS(set, "expression_set.rds")
experiment <- SummarizedExperiment::SummarizedExperiment(list(counts = t(m)))
Biobase::storageMode(set) <- "list"
save(set, experiment, frame, file = "bioconductor.RData")
saveRDS(1:2e9, "long_sequence.rds")
