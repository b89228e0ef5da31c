"""Works that several methods cite."""

LEE = (
    "Lee, H.-J. (2004). Functional Data Analysis: Classification and Regression. PhD "
    "dissertation, Texas A&M University."
)
PREDA_SAPORTA = (
    "Preda, C. and Saporta, G. (2005). PLS regression on a stochastic process. Computational "
    "Statistics and Data Analysis 48, 149–158."
)
RAMSAY = "Ramsay, J. O. and Silverman, B. W. (2005). Functional Data Analysis, 2nd ed. Springer."
