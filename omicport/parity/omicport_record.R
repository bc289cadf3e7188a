# Save a call of OmicSelector's inv-olbp functions or of cafr's searches, so that `omicport check FILE` can replay it.
#
#   source("omicport_record.R")
#
#   library(OmicSelector)
#   model <- record_fit_inv_olbp("fit.rds", X_train, y_train, hp = list(neighbors = 4))
#   score <- record_score_inv_olbp("score.rds", model, X_test)
#
#   library(cafr)
#   mi <- record_findAttractor("attractor.rds", data, data["CENPA", ], a = 5)
#   attractors <- record_attractorScanning("scan.rds", data)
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

record_findAttractor <- function(file, ...) {
  call <- omicport_arguments(findAttractor, ...)
  inputs <- c(omicport_cafr_inputs(call), list(seed = as.numeric(unlist(call$vec))))
  mi <- findAttractor(...)
  outputs <- list(converged = !is.null(mi))  # cafr returns nothing for a run that does not converge
  if (!is.null(mi)) outputs$signed_mi <- as.numeric(mi[rownames(call$data)])  # cafr sorts by MI
  omicport_save(file, "find_attractor", inputs, outputs, "findAttractor")
  mi
}

record_attractorScanning <- function(file, ...) {
  call <- omicport_arguments(attractorScanning, ...)
  inputs <- c(omicport_cafr_inputs(call), list(method = "cafr"))
  attractors <- attractorScanning(...)
  signed_mi <- matrix(as.numeric(attractors), ncol = nrow(call$data))
  outputs <- list(signed_mi = signed_mi, last_seed = as.character(rownames(attractors)))
  omicport_save(file, "scan_attractors", inputs, outputs, "attractorScanning")
  attractors
}

# The arguments as `.original` would see them: by their full names, and with its own defaults.
omicport_arguments <- function(.original, ...) {
  body(.original) <- quote(as.list(environment()))
  .original(...)
}

omicport_cafr_inputs <- function(call) {
  genes <- rownames(call$data)
  if (is.null(genes) || anyDuplicated(genes)) stop("Give each row of data a name of its own, as cafr's results need.")
  if (isFALSE(call[["negateMI"]])) stop("omicport always signs MI, so a call with negateMI = FALSE cannot be replayed.")
  list(X = omicport_table(call$data), alpha = call[["a"]], max_iter = call[["maxIter"]],
       tolerance = sqrt(call[["epsilon"]]), bins = call[["bin"]], order = call[["so"]],
       rank_based = call[["rankBased"]])
}

omicport_table <- function(X) {
  X <- if (is.null(dim(X))) t(X) else as.matrix(X)
  list(values = matrix(as.numeric(X), nrow(X)), rows = rownames(X), columns = colnames(X))
}

omicport_save <- function(file, method, inputs, outputs, original = method) {
  home <- environment(get(original))
  source <- if (isNamespace(home)) paste(getNamespaceName(home), getNamespaceVersion(home)) else "a script"
  recorded_by <- sprintf("%s from %s; R %s, %s", original, source, getRversion(), R.version$arch)
  saveRDS(list(format = "omicport recording", version = 2L, method = method, recorded_by = recorded_by,
               inputs = inputs, outputs = outputs), file)
}
