"""The language-model study of Kasberger et al. (2023), and what any run of models costs."""
