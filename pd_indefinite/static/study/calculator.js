// The calculator of points, for games whose table doesn't fit beside the choice. It stores nothing.
"use strict";

const calculator = (() => {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

  // For each kind of game in pd_game/games, all players' points from the ids of their actions.
  const POINTS = {
    "public-goods": (game, given) => given.map((own) => game.endowment - own + game.mpcr * sum(given)),
    bertrand(game, prices) {
      const lowest = Math.min(...prices);
      const sellers = prices.filter((price) => price === lowest).length;
      return prices.map((price) => (price === lowest && lowest <= game.value ? (lowest * game.buyers) / sellers : 0));
    },
    logit(game, ids) {
      const prices = ids.map((id) => game.grid[id]);
      const weights = prices.map((price) => Math.exp((game.quality - game.outside - price) / game.mu));
      return prices.map((price, role) => ((price - game.cost) * weights[role]) / (1 + sum(weights)));
    },
    table: (game, ids, sizes) => game.rows[ids.reduce((row, id, role) => row * sizes[role] + id, 0)],
  };

  // Points as the server's pages write them.
  const written = (points, decimals, mark) => String(Number(points.toFixed(decimals ?? 8))).replace(".", mark);

  document.addEventListener("change", (event) => {
    const box = event.target.closest(".calculator");
    if (!box) return;
    const { game, decimals, mark } = JSON.parse(box.dataset.settings);
    const menus = [...box.querySelectorAll("select")];
    const ids = menus.map((menu) => Number(menu.value));
    const sizes = menus.map((menu) => menu.length - 1);
    const points = menus.every((menu) => menu.value) && POINTS[game.kind](game, ids, sizes);
    menus.forEach((menu, role) => {
      menu.closest("tr").lastElementChild.textContent = points ? written(points[role], decimals, mark) : "";
    });
  });

  return { written };
})();
