# inv-olbp in plain R, written from its help page to be read beside it.
# It uses R's own rank, colMeans, sd and glm.fit, and trusts its input.

neighbor_offsets <- function(neighbors) {
  reach <- neighbors %/% 2L
  c(-reach:-1L, 1L:reach)
}

# One sample, already in the canonical order.
olbp_codes <- function(values, offsets) {
  ranks <- rank(values, ties.method = "average")
  positions <- seq_along(ranks)
  codes <- numeric(length(ranks))
  for (k in seq_along(offsets)) {
    neighbor <- (positions + offsets[k] - 1L) %% length(ranks) + 1L
    codes <- codes + (ranks >= ranks[neighbor]) * 2^(k - 1)
  }
  codes
}

olbp_histograms <- function(X, offsets) {
  histogram <- function(values) tabulate(olbp_codes(values, offsets) + 1, 2^length(offsets)) / length(values)
  t(apply(X, 1, histogram))
}

# What became of glm.fit, and its coefficients.
try_logistic <- function(Z, y) {
  if (ncol(Z) == 0) return(list(outcome = "no active bin"))
  fit <- tryCatch(suppressWarnings(glm.fit(cbind(1, Z), y, family = binomial())), error = function(e) NULL)
  if (is.null(fit)) return(list(outcome = "error"))
  nearest_edge <- min(fit$fitted.values, 1 - fit$fitted.values)
  outcome <-
    if (!all(is.finite(fit$coefficients))) "aliased"
    else if (nearest_edge <= sqrt(.Machine$double.eps)) "separation"
    else if (!fit$converged) "not converged"
    else "accepted"
  list(outcome = outcome, converged = fit$converged, coefficients = unname(fit$coefficients))
}

standardised <- function(H, head) {
  t((t(H) - head$center) / head$scale)[, head$active, drop = FALSE]
}

fit_head <- function(H, y, eps = 1e-8) {
  H <- unname(H)
  head <- list(
    type = "diag_lda",
    center = colMeans(H),
    scale = pmax(apply(H, 2, sd), eps),
    active = apply(H, 2, function(bin) any(bin != bin[1])),
    coef = numeric(ncol(H)),
    intercept = 0
  )
  Z <- standardised(H, head)
  logistic <- try_logistic(Z, y)
  if (logistic$outcome == "accepted") {
    head$type <- "glm"
    head$intercept <- logistic$coefficients[1]
    head$coef[head$active] <- logistic$coefficients[-1]
  } else {
    cases <- colMeans(Z[y == 1, , drop = FALSE])
    controls <- colMeans(Z[y == 0, , drop = FALSE])
    head$coef[head$active] <- cases - controls
    head$intercept <- -sum((cases - controls) * (cases + controls) / 2)
  }
  head
}

fit_inv_olbp <- function(X_train, y_train, meta_train = NULL, hp = list()) {
  setting <- function(name, default) if (is.null(hp[[name]])) default else hp[[name]]
  neighbors <- as.integer(setting("neighbors", 4L))
  hp <- list(
    neighbors = neighbors,
    min_features = as.integer(setting("min_features", max(neighbors + 1L, 4L))),
    eps = setting("eps", 1e-8)
  )
  canonical <- order(-colMeans(X_train), seq_len(ncol(X_train)))
  offsets <- neighbor_offsets(neighbors)
  H <- olbp_histograms(X_train[, canonical, drop = FALSE], offsets)
  model <- list(
    feature_universe = colnames(X_train),
    order_perm = colnames(X_train)[canonical],
    neighbor_offsets = offsets,
    n_codes = 2^neighbors,
    head = fit_head(H, y_train, hp$eps),
    hp = hp
  )
  structure(model, class = "inv_olbp_model")
}

score_inv_olbp <- function(model, X, meta = NULL) {
  measured <- intersect(model$order_perm, colnames(X))
  if (length(measured) < model$hp$min_features || length(measured) <= model$hp$neighbors) {
    return(numeric(nrow(X)))
  }
  H <- olbp_histograms(X[, measured, drop = FALSE], model$neighbor_offsets)
  head <- model$head
  as.vector(head$intercept + standardised(H, head) %*% head$coef[head$active])
}
