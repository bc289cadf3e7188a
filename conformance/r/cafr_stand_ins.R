# Stand-ins with the signatures and return shapes of cafr's findAttractor and attractorScanning, for testing the
# recorder. They are written from docs/parity.md and hold none of cafr's code. They are not an oracle: cafr's own
# answers are in fixtures/.

spline_weights <- function(x, bin, so) {
  knots <- c(rep(0, so - 1), seq(0, 1, length.out = bin - so + 2), rep(1, so - 1))
  splines::splineDesign(knots, pmin((x - min(x)) / diff(range(x)), 1 - 1e-15), so)
}

entropy <- function(p) -sum(p[p > 0] * log2(p[p > 0]))

information <- function(u, v) entropy(colMeans(u)) + entropy(colMeans(v)) - entropy(crossprod(u, v) / nrow(u))

signed_mi <- function(data, vec, bin, so, rankBased) {
  prepare <- if (rankBased) rank else identity
  v <- spline_weights(prepare(vec), bin, so)
  apply(data, 1, function(gene) {
    u <- spline_weights(prepare(gene), bin, so)
    sign(cov(prepare(gene), prepare(vec))) * information(u, v) / max(information(u, u), information(v, v))
  })
}

findAttractor <- function(data, vec, a = 5, maxIter = 100, epsilon = 1e-14, bin = 6, so = 3, rankBased = FALSE,
                          negateMI = TRUE, verbose = TRUE) {
  mi <- signed_mi(data, vec, bin, so, rankBased)
  for (iteration in seq_len(maxIter)) {
    before <- mi
    mi <- signed_mi(data, drop(pmax(mi, 0)^a %*% data), bin, so, rankBased)
    if (sum((mi - before)^2) < epsilon) return(sort(mi, decreasing = TRUE))
  }
  NULL
}

attractorScanning <- function(data, a = 5, maxIter = 100, epsilon = 1e-14, bin = 6, so = 3, rankBased = FALSE,
                              negateMI = TRUE) {
  found <- NULL
  pending <- rownames(data)
  while (length(pending)) {
    seed <- pending[1]
    mi <- findAttractor(data, data[seed, ], a, maxIter, epsilon, bin, so, rankBased)
    pending <- pending[-1]
    if (is.null(mi)) next
    pending <- pending[mi[pending] < mi[seed]]
    if (mi[1] - mi[2] > 0.5) next
    mi <- mi[rownames(data)]
    same <- if (!is.null(found)) which(apply(found, 1, function(known) max(abs(known - mi)) <= 1e-4))
    if (length(same)) {
      rownames(found)[same[1]] <- seed
    } else {
      found <- rbind(found, matrix(mi, 1, dimnames = list(seed, names(mi))))
    }
  }
  found
}
