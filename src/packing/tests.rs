//! Each step that a proof rests on, against a search that tries everything.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::enumerate::Enumeration;
use super::knapsack::{Dearest, Knapsack};
use super::prices::NODE_WORTH;
use super::*;
use crate::model::{Id, Mib, Millicores, NodeCounts, PoolId, PoolSet, Resource, Room};

type Random = Xoshiro256PlusPlus;

fn size(cores: u32, mib: u64, gpus: u32, pods: u32) -> Resources {
    Resources { gpus, pods, ..Resources::new(Millicores::cores(cores), Mib(mib)) }
}

/// Two pools and four shapes. In half of them GPUs or pods can bind.
fn some_catalog(random: &mut Random) -> Catalog {
    let is_flat = random.random();
    let mut node = || match is_flat {
        true => size(random.random_range(6..14), random.random_range(30..70), 0, 99),
        false => size(
            random.random_range(8..14),
            random.random_range(40..70),
            random.random_range(1..4),
            random.random_range(2..6),
        ),
    };
    let nodes = vec![node(), node()].into();
    let shape = |index: u32| Shape {
        size: size(random.random_range(1..6), random.random_range(4..29), if is_flat { 0 } else { index % 2 }, 1),
        pools: if index == 0 && random.random() { PoolSet::only(vec![PoolId::new(0)], 2) } else { PoolSet::ALL },
    };
    Catalog::new(nodes, (0..4).map(shape).collect())
}

/// Containers of every shape, up to the brim of three or four nodes.
fn some_question(catalog: &Catalog, random: &mut Random) -> (Question, NodeCounts) {
    let nodes: NodeCounts = vec![2, random.random_range(1..3)].into();
    let mut left: Resources = catalog.nodes.iter().zip(&nodes).map(|(&node, &count)| node * count).sum();
    let mut lots: Vec<Lot> = (0..4).map(|shape| Lot { shape, count: 0 }).collect();
    for _ in 0..11 {
        let lot = &mut lots[random.random_range(0..4)];
        if catalog.shapes[lot.shape].size.fits_in(left) {
            (lot.count, left) = (lot.count + 1, left - catalog.shapes[lot.shape].size);
        }
    }
    let choices = lots.into_iter().filter(|lot| lot.count > 0).map(|lot| vec![lot]).collect();
    (Question { choices, supply: Supply::exactly(&nodes) }, nodes)
}

fn packs_by_brute_force(catalog: &Catalog, question: &Question, nodes: &NodeCounts) -> bool {
    fn place(catalog: &Catalog, shapes: &[usize], nodes: &mut [(PoolId, Resources)]) -> bool {
        let Some((&shape, rest)) = shapes.split_first() else { return true };
        let Shape { size, pools } = &catalog.shapes[shape];
        (0..nodes.len()).any(|node| {
            let (pool, free) = nodes[node];
            let fits = pools.contains(pool) && size.fits_in(free) && !nodes[..node].contains(&(pool, free));
            fits && {
                nodes[node].1 -= *size;
                let packs = place(catalog, rest, nodes);
                nodes[node].1 = free;
                packs
            }
        })
    }
    let shapes = question.choices.iter().flat_map(|lots| vec![lots[0].shape; lots[0].count as usize]);
    let nodes = nodes.entries().flat_map(|(pool, &count)| vec![(pool, catalog.nodes[pool]); count as usize]);
    place(catalog, &shapes.collect::<Vec<_>>(), &mut nodes.collect::<Vec<_>>())
}

fn dearest_by_brute_force(knapsack: &Knapsack, first: usize, room: Room) -> i64 {
    let Some(item) = knapsack.items.get(first) else { return 0 };
    let with = |count: u32| {
        item.price * i64::from(count) + dearest_by_brute_force(knapsack, first + 1, room.less(item.size, count))
    };
    (0..=item.cap.min(room.copies_of(item.size))).map(with).max().unwrap_or(0)
}

#[test]
fn no_pattern_is_worth_more_than_a_knapsacks_bound() {
    let (random, pool, mut exact_tables) = (&mut Random::seed_from_u64(1), PoolId::new(0), 0);
    for _ in 0..1000 {
        let catalog = some_catalog(random);
        let prices: Vec<i64> =
            catalog.bulk.iter().map(|bulk| (bulk * NODE_WORTH * random.random_range(0.7..1.0)) as i64).collect();
        let caps: Vec<u32> = (0..4).map(|_| random.random_range(1..12)).collect();
        let knapsack = Knapsack::new(&catalog, pool, &prices, &caps, &mut Budget::unlimited());
        let best = dearest_by_brute_force(&knapsack, 0, catalog.rooms[pool]);
        let assert_sound = |Dearest { patterns, bound }: &Dearest| {
            assert!(*bound >= best);
            for pattern in patterns {
                assert!(!pattern.room_left(&catalog).is_overfull() && pattern.worth(&prices) > best / 2);
                assert!(pattern.items.iter().all(|&(shape, count)| count <= caps[shape]));
            }
        };
        let [narrow, wide] = [1, 10_000].map(|beam| knapsack.dearest(best / 2, beam, &mut Budget::unlimited()));
        let table = knapsack.dearest_by_table(best / 2, &mut Budget::unlimited()).unwrap();
        [&narrow, &wide, &table].into_iter().for_each(assert_sound);
        assert_eq!((wide.bound, wide.patterns[0].worth(&prices)), (best, best));
        exact_tables += u32::from(table.bound - best < best / 100_000);
    }
    // A table is loose only where caps, GPUs or pods bind.
    assert!(exact_tables > 400, "{exact_tables}");
}

#[test]
fn the_enumeration_lists_every_pattern_that_a_packing_could_start_with() {
    let (random, mut refuted) = (&mut Random::seed_from_u64(2), 0);
    for _ in 0..1500 {
        let catalog = some_catalog(random);
        let (question, nodes) = some_question(&catalog, random);
        let Some(case) = Case::new(&catalog, &question) else { continue };
        // Prices from totals prune so little that the patterns alone must decide.
        fn packs(catalog: &Catalog, case: &Case) -> bool {
            let prices = aggregate::Balance::of(catalog, case).prices;
            if case.is_done() || prices.slack(case) < 0 {
                return case.is_done();
            }
            let (patterns, complete) =
                Enumeration::new(catalog).patterns_to_try(case, &prices, &mut Budget::unlimited());
            assert!(complete);
            patterns.iter().any(|pattern| {
                let mut rest = case.clone();
                assert_eq!(rest.place(pattern, 1), 1);
                packs(catalog, &rest)
            })
        }
        let truth = packs_by_brute_force(&catalog, &question, &nodes);
        assert_eq!(packs(&catalog, &case), truth, "{question:?}");
        assert_eq!(Enumeration::new(&catalog).solve(&case, &[], &mut Budget::unlimited()).found().is_some(), truth);
        refuted += u32::from(!truth);
    }
    assert!((300..1200).contains(&refuted), "{refuted}");
}

#[test]
fn the_packer_agrees_with_brute_force_in_all_four_resources() {
    let (random, mut by_prices) = (&mut Random::seed_from_u64(3), 0);
    for _ in 0..1500 {
        let catalog = some_catalog(random);
        let (question, nodes) = some_question(&catalog, random);
        let truth = packs_by_brute_force(&catalog, &question, &nodes);
        match Packer::new(catalog.nodes, catalog.shapes).solve(
            &question,
            Thoroughness::Complete,
            &mut Budget::unlimited(),
        ) {
            Packed::Yes(_) => assert!(truth),
            Packed::No(certificate) => {
                assert!(!truth, "{certificate:?} for {question:?}");
                by_prices += u32::from(matches!(certificate, Certificate::Prices { .. }));
            }
            Packed::Unknown => panic!("{question:?} is left open"),
        }
    }
    assert!(by_prices > 100, "{by_prices}");
}

#[test]
fn a_certificate_names_what_is_short() {
    let refute = |each: Resources, count| {
        let mut packer =
            Packer::new(vec![size(16, 100, 2, 110)].into(), vec![Shape { size: each, pools: PoolSet::ALL }]);
        let question =
            Question { choices: vec![vec![Lot { shape: 0, count }]], supply: Supply::exactly(&vec![3].into()) };
        match packer.solve(&question, Thoroughness::Complete, &mut Budget::unlimited()) {
            Packed::No(certificate) => certificate,
            other => panic!("{other:?}"),
        }
    };
    let Certificate::Totals { needed, offered, .. } = refute(size(1, 1, 1, 1), 7) else { panic!() };
    assert_eq!(needed.beyond(offered).collect::<Vec<_>>(), [Resource::Gpus]);
    // Seven of 40 MiB are 280 of 300, but a node holds only two.
    let Certificate::Prices { claims, .. } = refute(size(1, 40, 0, 1), 7) else { panic!() };
    assert!((claims[0] - 7.0 / 6.0).abs() < 0.02, "{claims:?}");
}
