# Stands in for the package gender where that is not installed. Like the real function, it drops
# unknown names, sorts the rest, and refuses countries for the American tables.
gender <- function(names, years, method, countries) {
  stopifnot(is.character(names), length(years) == 2, missing(countries) || method == "napp")
  rows <- switch(method,
    ssa = genderdata::ssa_national, ipums = genderdata::ipums_usa, napp = genderdata::napp)
  rows <- rows[rows$year >= years[1] & rows$year <= years[2], ]
  if (!missing(countries)) rows <- rows[rows$country %in% countries, ]
  if (method == "ssa") {
    rows$female <- rows$female / sum(rows$female)
    rows$male <- rows$male / sum(rows$male)
  }
  known <- sort(names[tolower(names) %in% rows$name])
  share <- function(name) {
    own <- rows[rows$name == tolower(name), ]
    round(sum(own$female) / sum(own$female, own$male), 4)
  }
  data.frame(name = known, proportion_female = vapply(known, share, 0, USE.NAMES = FALSE))
}
