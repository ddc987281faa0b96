"""The pricing algorithms of Calvano, Calzolari, Denicolò and Pastorello (2020)."""
