# A Cox model's risk sets, for one stratum, and sums over them.
#
# Rows come latest first, with the censored before the events of the same time, so a risk set is all rows up to some
# row, and its sums are running sums. The first row is a stand-in with no copies, so that a set can be empty.

# One risk set for each copy of an event. Under Efron's method it is a mixture: all rows up to its tie's `last` and,
# by the share `gone`, only those `before` its tie. `weights` may be NULL.
risk_sets <- function(copies, event_rows, time, weights, ties) {
  events <- rep.int(event_rows, copies[event_rows])
  count <- length(events)
  if (!count) return(NULL)
  time <- time[events]
  ends <- which(time != c(time[-1L], -Inf))
  sizes <- ends - c(0L, ends[-length(ends)])
  end <- rep.int(ends, sizes)
  size <- rep.int(sizes, sizes)
  start <- end - size + 1L
  later <- end - seq_len(count)
  gone <- if (ties == "efron") later / size else numeric(count)
  mass <- if (is.null(weights)) as.double(copies) else copies * weights
  sets <- list(
    last = events[end], stays = 1 - gone, before = events[start] - 1L, gone = gone, time = time, mass = mass,
    event_mass = replace(numeric(length(mass)), event_rows, mass[event_rows]),
    weight = if (is.null(weights)) rep.int(1, count) else rep.int(diff(c(0, cumsum(weights[events])[ends])) / sizes, sizes)
  )
  # A row is in the parts of sets that reach it. With the longest first, after an empty one, those are the first `reached`.
  tied <- which(later > 0L)
  parts <- count + length(tied) + 1L
  last_at <- parts + 1L - seq_len(count) - cumsum(later > 0L)[end]
  before_at <- parts + 2L - start[tied] - seq_along(tied)
  sets$set_of <- rep.int(1L, parts)
  sets$set_of[c(last_at, before_at)] <- c(seq_len(count), tied)
  sets$share <- replace(numeric(parts), c(last_at, before_at), c(sets$stays, gone[tied]))
  sets$reached <- parts - cumsum(tabulate(c(sets$last, sets$before[tied]) + 1L, length(mass)))
  sets
}

# From a value for each row to its sum over each set, and back.
sum_by_set <- function(values, sets) {
  running <- cumsum(values)
  running[sets$last] * sets$stays + running[sets$before] * sets$gone
}
sum_by_row <- function(values, sets) cumsum(values[sets$set_of] * sets$share)[sets$reached]
