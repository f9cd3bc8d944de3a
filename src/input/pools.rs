//! `[[nodes]]` tables.

use super::form::Findings;
use super::keys::POOL;
use super::values::{self, MAX_NODE_CORES, Read};
use super::{Field, InputError, Origin, Table};
use crate::scenario::{Conf, MAX_NODES, Manager, Pool, Property};
use crate::units::{Mib, Millicores, Resources};
use crate::words;

const DEFAULT_RESERVE: Resources = Resources { cpu: Millicores::cores(1), memory: Mib::gib(1) };
const DEFAULT_MAX_PODS: u32 = 110;

impl Table {
    /// A pool from `6x16x64g`: count, cores and memory.
    pub fn of_nodes(text: &str, origin: &Origin) -> Result<Self, InputError> {
        let parts: Vec<&str> = text.split(['x', 'X', '×', '*']).collect();
        if parts.len() != 3 {
            let text = super::error::excerpt(text);
            return Err(InputError::at(origin, format!("\"{text}\" is not COUNTxCORESxMEMORY, such as 6x16x64g")));
        }
        let fields = POOL.required.iter().zip(parts).map(|(key, part)| Field::text(key, part, origin)).collect();
        Ok(Self { fields, ..Self::new(origin) })
    }
}

pub fn read(table: &Table, name: String, manager: Manager, conf: &Conf, findings: &mut Findings) -> Option<Pool> {
    findings.refuse_unknown_keys(table, &POOL);
    let count = findings.required((table, &POOL), "count", |text| values::whole(text, 1, MAX_NODES));
    let cpu = findings.required((table, &POOL), "cores", |text| {
        values::number(text, 0.001, MAX_NODE_CORES.into()).and_then(|_| values::cores(text))
    });
    let memory = findings.required((table, &POOL), "memory", values::positive_size);
    let max_pods = findings.optional(table, "max_pods", |text| values::whole(text, 1, MAX_NODE_CORES));

    let from_yarn = |property| conf.count(property).filter(|_| manager == Manager::Yarn).map(u64::from);
    let cores = Resource {
        keys: ["reserved_cores", "usable_cores"],
        physical: cpu.map(|cpu| cpu.0),
        default_reserve: DEFAULT_RESERVE.cpu.0,
        node_manager: from_yarn(Property::YarnNodeCores).map(|cores| (Property::YarnNodeCores, cores * 1000)),
        read: |text| values::cores(text).map(|cpu| cpu.0),
        show: |millicores| words::count(Millicores(millicores), "core"),
    };
    let mib = Resource {
        keys: ["reserved_memory", "usable_memory"],
        physical: memory.map(|memory| memory.0),
        default_reserve: DEFAULT_RESERVE.memory.0,
        node_manager: from_yarn(Property::YarnNodeMemory).map(|mib| (Property::YarnNodeMemory, mib)),
        read: |text| values::size(text).map(|size| size.0),
        show: |mib| Mib(mib).to_string(),
    };
    let (usable_cpu, usable_memory) = (cores.usable(table, findings), mib.usable(table, findings));
    Some(Pool {
        name,
        count: count?,
        physical: Resources { cpu: cpu?, memory: memory? },
        usable: Resources { cpu: Millicores(usable_cpu?), memory: Mib(usable_memory?) },
        // Elsewhere every container takes a whole core.
        max_containers: if manager == Manager::Kubernetes {
            max_pods.unwrap_or(DEFAULT_MAX_PODS)
        } else {
            MAX_NODE_CORES
        },
        uses_default_reserve: mib.node_manager.is_none() && !mib.keys.iter().any(|key| table.has(key)),
    })
}

/// One of a node's two resources, in its smallest unit.
struct Resource {
    /// What is kept back, and what is offered.
    keys: [&'static str; 2],
    physical: Option<u64>,
    default_reserve: u64,
    /// What `[conf]` says that a NodeManager offers.
    node_manager: Option<(Property, u64)>,
    read: fn(&str) -> Read<u64>,
    show: fn(u64) -> String,
}

impl Resource {
    fn usable(&self, table: &Table, findings: &mut Findings) -> Option<u64> {
        let [reserved_key, usable_key] = self.keys;
        let amount = |text: &str| match text.ends_with('%') {
            true => values::fraction(text).map(|part| (part * self.physical.unwrap_or(0) as f64).round() as u64),
            false => (self.read)(text),
        };
        let reserved = findings.optional(table, reserved_key, amount);
        let usable = findings.optional(table, usable_key, amount);
        let physical = self.physical?;
        let (node, show) = ((self.show)(physical), self.show);
        let (key, complaint) = match (table.has(reserved_key), table.has(usable_key), self.node_manager) {
            (true, true, _) => (usable_key, format!("is given beside {reserved_key}; keep one")),
            (true, false, _) if reserved? < physical => return Some(physical - reserved?),
            (true, false, _) => (reserved_key, format!("leaves nothing of the node's {node}; keep back less")),
            (false, true, _) if (1..=physical).contains(&usable?) => return usable,
            (false, true, _) => (usable_key, format!("must be above 0 and at most the node's {node}")),
            (false, false, Some((_, offered))) if offered <= physical => return Some(offered),
            (false, false, Some((property, offered))) => {
                let name = property.name();
                (usable_key, format!("{name} offers {}, but the node has {node}; set {usable_key}", show(offered)))
            }
            (false, false, None) if self.default_reserve < physical => return Some(physical - self.default_reserve),
            (false, false, None) => {
                let reserve = show(self.default_reserve);
                (reserved_key, format!("the default reserve of {reserve} leaves nothing of {node}; set {reserved_key}"))
            }
        };
        findings.errors.push(table.error(key, complaint));
        None
    }
}
