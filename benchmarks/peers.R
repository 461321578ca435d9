# Rscript peers.R NAME FORMULA DATA.csv [once]: runs one R peer once, or else for each line read, printing its seconds.
arguments <- commandArgs(trailingOnly = TRUE)
formula <- as.formula(arguments[2])
data <- read.csv(arguments[3], stringsAsFactors = TRUE)
uses <- function(package) suppressMessages(library(package, character.only = TRUE))

folds <- function(fit_and_score) {
  fold <- sample(rep(1:10, length.out = nrow(data)))
  mean(sapply(1:10, function(k) fit_and_score(data[fold != k, ], data[fold == k, ])))
}
auc <- function(score, y) (mean(rank(score)[y]) - (sum(y) + 1) / 2) / sum(!y)
rms_cox <- function() {
  uses("rms")
  uses("survival")
  cph(formula, data, x = TRUE, y = TRUE)
}

peers <- list(
  boot_loocv = function() {
    for (degree in 1:10) boot::cv.glm(data, eval(bquote(glm(mpg ~ poly(horsepower, .(degree)), data = data))))
  },
  boot_logistic = function() {
    fit <- eval(bquote(glm(.(formula), binomial, data)))
    for (repetition in 1:10) boot::cv.glm(data, fit, K = 10)
  },
  caret_logistic = function() {
    uses("caret")
    train(formula, data, method = "glm", trControl = trainControl("repeatedcv", 10, 10))
  },
  rms_cox_repeated = function() {
    fit <- rms_cox()
    for (repetition in 1:10) rms::validate(fit, method = "crossvalidation", B = 10)
  },
  rms_cox_tenfold = function() rms::validate(rms_cox(), method = "crossvalidation", B = 10),
  rms_cox_1000 = function() rms::validate(rms_cox(), B = 1000),
  rms_cox_500 = function() rms::validate(rms_cox(), B = 500),
  rms_logistic_200 = function() rms::validate(rms::lrm(formula, data, x = TRUE, y = TRUE), B = 200),
  loop_logistic_200 = function() {
    y <- data$default == "Yes"
    replicate(200, {
      rows <- sample(nrow(data), replace = TRUE)
      score <- predict(glm(formula, binomial, data[rows, ]), data)
      auc(score[rows], y[rows]) - auc(score, y)
    })
  },
  loop_lm = function() folds(function(train, test) mean((test$y - predict(lm(formula, train), test))^2)),
  loop_glm = function() {
    folds(function(train, test) mean((test$sick - predict(glm(formula, binomial, train), test, type = "response"))^2))
  },
  loop_coxph = function() {
    uses("survival")
    folds(function(train, test) concordance(coxph(formula, train), newdata = test)$concordance)
  }
)

options(warn = -1)
run <- peers[[arguments[1]]]
if (is.na(arguments[4])) {
  requests <- file("stdin", "r")
  while (length(readLines(requests, 1))) cat(system.time(run())[["elapsed"]], "\n")
} else {
  invisible(run())
}
