# Writes the tables of recipes.md, from R's packages, into the working directory.
save_as <- function(table, name) write.csv(table, paste0(name, ".csv"), row.names = FALSE)

data(bfi, package = "psychTools")
save_as(bfi, "bfi")
data(BCI, package = "vegan")
save_as(BCI, "trees")
data(gasoline, package = "pls")
save_as(data.frame(octane = gasoline$octane, unclass(gasoline$NIR), check.names = FALSE), "gasoline")
data(children, package = "FactoMineR")
save_as(cbind(reason = rownames(children), children)[1:14, 1:6], "children")

# Twelve ditches, each with one dose of an insecticide, were sampled in eleven rounds.
data(pyrifos, package = "vegan")
dose <- c(0.1, 0, 0, 0.9, 0, 44, 6, 0.1, 44, 0.9, 0, 6)
design <- data.frame(ditch = LETTERS[1:12], batch = rep(paste("round", 1:11), each = 12), dose)
save_as(cbind(design, pyrifos), "ditches")

# Sensors of a space shuttle's radiator: in its usual state, and then as the readings came.
data(Shuttle, package = "mlbench")
save_as(subset(Shuttle[1:5000, ], Class == "Rad.Flow", 1:9), "usual")
save_as(Shuttle[5001:5500, 1:9], "today")
