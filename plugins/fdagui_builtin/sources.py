"""Works that several methods cite."""

LEE = (
    "Lee, H.-J. (2004). Functional Data Analysis: Classification and Regression. PhD "
    "dissertation, Texas A&M University."
)
RAMSAY = "Ramsay, J. O. and Silverman, B. W. (2005). Functional Data Analysis, 2nd ed. Springer."
