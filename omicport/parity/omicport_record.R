# Save a call of OmicSelector's inv-olbp functions, so that `omicport check FILE` can replay it.
#
#   library(OmicSelector)
#   source("omicport_record.R")
#   model <- record_fit_inv_olbp("fit.rds", X_train, y_train, hp = list(neighbors = 4))
#   score <- record_score_inv_olbp("score.rds", model, X_test)
#
# Each takes a file name and then the usual arguments, and returns the usual result.
# The file holds the matrix with its names, and the labels. Metadata is not saved.

record_fit_inv_olbp <- function(file, X_train, y_train, meta_train = NULL, hp = list()) {
  model <- fit_inv_olbp(X_train, y_train, meta_train, hp)
  inputs <- list(X_train = omicport_table(X_train), y_train = as.numeric(y_train), hp = if (length(hp)) hp)
  outputs <- list(model = unclass(model), scores = as.numeric(score_inv_olbp(model, X_train)))
  omicport_save(file, "fit_inv_olbp", inputs, outputs)
  model
}

record_score_inv_olbp <- function(file, model, X, meta = NULL) {
  scores <- score_inv_olbp(model, X, meta)
  inputs <- list(model = unclass(model), X = omicport_table(X))
  omicport_save(file, "score_inv_olbp", inputs, list(scores = as.numeric(scores)))
  scores
}

omicport_table <- function(X) {
  X <- if (is.null(dim(X))) t(X) else as.matrix(X)
  list(values = matrix(as.numeric(X), nrow(X)), rows = rownames(X), columns = colnames(X))
}

omicport_save <- function(file, method, inputs, outputs) {
  home <- environment(get(method))
  source <- if (isNamespace(home)) paste(getNamespaceName(home), getNamespaceVersion(home)) else "a script"
  recorded_by <- sprintf("%s from %s; R %s, %s", method, source, getRversion(), R.version$arch)
  saveRDS(list(format = "omicport recording", version = 1L, method = method, recorded_by = recorded_by,
               inputs = inputs, outputs = outputs), file)
}
