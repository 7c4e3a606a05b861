//! What the graph of who met whom allows to be estimated.

use crate::Encounter;

/// Each player's group: players are in one group if a chain of games links them. Groups count from 0, largest first.
pub(crate) fn groups(players: usize, encounters: &[Encounter]) -> Vec<usize> {
    let mut links = Links::new(players);
    for game in encounters.iter() {
        links.join(game.white as usize, game.black as usize, 0);
    }
    let mut roots: Vec<usize> = (0..players).filter(|&player| links.parent[player] == player).collect();
    roots.sort_by_key(|&root| std::cmp::Reverse(links.size[root]));
    let mut numbers = vec![0; players];
    for (number, &root) in roots.iter().enumerate() {
        numbers[root] = number;
    }
    (0..players).map(|player| numbers[links.root(player).0]).collect()
}

/// A union-find in which each player also has an offset from its root.
struct Links {
    parent: Vec<usize>,
    offset: Vec<i64>,
    size: Vec<usize>,
}

impl Links {
    fn new(players: usize) -> Links {
        Links { parent: (0..players).collect(), offset: vec![0; players], size: vec![1; players] }
    }

    fn root(&self, mut player: usize) -> (usize, i64) {
        let mut offset = 0;
        while self.parent[player] != player {
            offset += self.offset[player];
            player = self.parent[player];
        }
        (player, offset)
    }

    /// Demands that `a` stands `gap` above `b`, and says whether that fits what was demanded before.
    fn join(&mut self, a: usize, b: usize, gap: i64) -> bool {
        let (a, above_a) = self.root(a);
        let (b, above_b) = self.root(b);
        let gap = gap - above_a + above_b;
        if a != b {
            let (small, large, offset) = if self.size[a] <= self.size[b] { (a, b, gap) } else { (b, a, -gap) };
            self.parent[small] = large;
            self.offset[small] = offset;
            self.size[large] += self.size[small];
        }

        a != b || gap == 0
    }
}

/// White's advantage cannot be told from the ratings if some shift of them raises every White by the same amount.
pub(crate) fn advantage_is_separable(players: usize, encounters: &[Encounter], anchors: &[(u32, f64)]) -> bool {
    let mut links = Links::new(players);
    for pair in anchors.windows(2) {
        links.join(pair[0].0 as usize, pair[1].0 as usize, 0);
    }
    encounters.iter().any(|game| game.second.is_some() || !links.join(game.white as usize, game.black as usize, 1))
}

/// For each player, how many players it has taken points from and given points to, by way of others or not. The
/// ratings of such a circle are finite without any prior.
pub(crate) fn circle_sizes(players: usize, encounters: &[Encounter]) -> Vec<usize> {
    let mut scored = Vec::new();
    for game in encounters {
        let [white, black] = [game.white as usize, game.black as usize];
        for (sign, score) in game.each_game() {
            let points = if sign > 0.0 { score } else { 1.0 - score };
            if points > 0.0 {
                scored.push((white, black));
            }
            if points < 1.0 {
                scored.push((black, white));
            }
        }
    }

    let mut sizes = vec![0; players];
    for circle in circles(players, &scored) {
        for &player in &circle {
            sizes[player] = circle.len();
        }
    }
    sizes
}

/// The strongly connected components of a directed graph, by Kosaraju's two searches. Each is in ascending order.
pub(crate) fn circles(nodes: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut forwards = vec![Vec::new(); nodes];
    let mut backwards = vec![Vec::new(); nodes];
    for &(from, to) in edges {
        forwards[from].push(to);
        backwards[to].push(from);
    }

    let mut seen = vec![false; nodes];
    let finished: Vec<usize> = (0..nodes).flat_map(|node| post_order(node, &mut backwards, &mut seen)).collect();

    seen.fill(false);
    let mut circles = Vec::new();
    for node in finished.into_iter().rev() {
        let mut circle = post_order(node, &mut forwards, &mut seen);
        if !circle.is_empty() {
            circle.sort_unstable();
            circles.push(circle);
        }
    }
    circles
}

/// The nodes not yet seen that `start` leads to, each after those that it leads to. It uses up the edges.
fn post_order(start: usize, edges: &mut [Vec<usize>], seen: &mut [bool]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut path = Vec::new();
    if !std::mem::replace(&mut seen[start], true) {
        path.push(start);
    }

    while let Some(&node) = path.last() {
        match edges[node].pop() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => path.push(next),
            Some(_) => {}
            None => order.extend(path.pop()),
        }
    }
    order
}

/// Whether each player won every game or lost every game.
pub(crate) fn sweeps(players: usize, encounters: &[Encounter]) -> Vec<bool> {
    let mut has = vec![[false; 2]; players];
    for game in encounters {
        for (sign, score) in game.each_game() {
            let (white, black) = if sign > 0.0 { (game.white, game.black) } else { (game.black, game.white) };
            for (player, score) in [(white as usize, score), (black as usize, 1.0 - score)] {
                has[player] = [has[player][0] || score > 0.0, has[player][1] || score < 1.0];
            }
        }
    }

    has.into_iter().map(|[scored, conceded]| scored != conceded).collect()
}
