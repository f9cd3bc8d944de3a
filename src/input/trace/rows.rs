//! The rows of a trace, as they are written.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::input::form::Findings;
use crate::input::sheet::{Column, Layout, Quantity, Sheet};
use crate::input::values::{self, MAX_NODE_CORES, Read};
use crate::input::{Field, InputErrors, Origin, Table, time};
use crate::model::{MAX_RUNS, MAX_TOTAL_CORES, Mib, Millicores, Millis, Remark, Resource};
use crate::words;

/// A larger count of seconds is since 1970: it is a day in 1989, and would be 19 years into a trace.
const EPOCH_FROM: Millis = Millis(600_000_000_000);
/// The end of the year 4000.
const LATEST: f64 = 6.41e13;
const REQUIRED: &[&str] = &["job", "submitted"];
/// Two clocks may differ by this much, so that a run seems to start before it is submitted.
const CLOCK_SKEW: Millis = Millis::MINUTE;
const OTHER_KIND: &str = "is not the kind of time that the first run has; give all as seconds, or all as timestamps";

#[derive(Clone, Copy)]
pub enum Submitted {
    After(Millis),
    At(Timestamp),
}

impl Submitted {
    /// In milliseconds from the start of a trace, or of 1970.
    fn millis(self) -> i64 {
        match self {
            Self::After(offset) => offset.0 as i64,
            Self::At(moment) => moment.as_millisecond(),
        }
    }

    fn is_date(self) -> bool {
        matches!(self, Self::At(_))
    }
}

/// What a row says of its run's size.
#[derive(Clone, Copy)]
pub enum StatedSize {
    Nothing,
    /// What is missing is its job's.
    Executors {
        count: Option<u32>,
        cores: Option<u32>,
        heap: Option<Mib>,
    },
    Totals {
        cpu: Option<Millicores>,
        memory: Option<Mib>,
    },
}

pub struct Row {
    pub origin: Origin,
    pub job: Field,
    pub submitted: Submitted,
    pub duration: Option<Millis>,
    pub recorded_wait: Option<Millis>,
    pub size: StatedSize,
    pub user: Option<String>,
    pub queue: Option<String>,
}

fn layout() -> Layout {
    use Quantity::*;
    let columns = vec![
        Column::new("job", Text, &["job name", "name", "app name", "application"]),
        Column::new("submitted", Time, &["submitted at", "submit time", "submit", "start time", "start"]),
        Column::new("duration", Time, &["runtime", "run time"]),
        Column::new("started", Time, &["started at", "launch time", "launched"]),
        Column::new("executors", Count, &["num executors", "executor instances"]),
        Column::new("executor_cores", Count, &[]),
        Column::new("executor_memory", Size, &["executor heap"]),
        Column::new("cores", Cores, &["total cores", "vcores"]),
        Column::new("memory", Size, &["total memory"]),
        Column::new("user", Text, &["user name"]),
        Column::new("queue", Text, &["namespace"]),
    ];
    Layout { columns, required: REQUIRED, takes_properties: false }
}

/// In the file's order, with what is worth saying about the sheet. Their times are all of one kind.
pub fn read(
    file_name: &str,
    bytes: &[u8],
    zone: &TimeZone,
    findings: &mut Findings,
) -> Result<(Vec<Row>, Vec<Remark>), InputErrors> {
    let sheet = Sheet::read(file_name, bytes, &layout())?;
    if sheet.rows.len() > MAX_RUNS {
        let message = format!("has more than {} runs; give a shorter time", words::grouped(MAX_RUNS as f64, 0));
        return Err(crate::input::InputError::at(&sheet.file, message).into());
    }
    let cells = |key| {
        let sheet = &sheet;
        sheet.rows.iter().filter_map(move |row| sheet.cell(row, key))
    };
    let style = time::DateStyle::of(cells("submitted").chain(cells("started")));
    let moment = |text: &str, like: Option<Submitted>| {
        let own = submitted(style.and_then(|style| style.read(text)).as_deref().unwrap_or(text), zone)?;
        if like.is_some_and(|like| like.is_date() != own.is_date()) { Err(OTHER_KIND.to_owned()) } else { Ok(own) }
    };
    let mut rows: Vec<Row> = Vec::new();
    let mut two_sizes = None;
    for row in &sheet.rows {
        let table = sheet.table(row, &mut findings.errors);
        let empty = REQUIRED.iter().filter(|key| !table.has(key));
        findings.errors.extend(empty.map(|key| table.error(key, "is empty; every run needs one")));
        let errors_before = findings.errors.len();
        let submitted =
            findings.optional(&table, "submitted", |text| moment(text, rows.first().map(|first| first.submitted)));
        let recorded_wait =
            submitted.and_then(|at| findings.optional(&table, "started", |text| wait(at, moment(text, Some(at))?)));
        let duration = findings.optional(&table, "duration", duration);
        let size = size(&table, &mut two_sizes, findings);
        let [user, queue] = ["user", "queue"].map(|key| findings.optional(&table, key, values::name));
        if let Some((job, submitted)) = table.get("job").cloned().zip(submitted)
            && findings.errors.len() == errors_before
        {
            rows.push(Row { origin: table.origin, job, submitted, duration, recorded_wait, size, user, queue });
        }
    }

    let first = sheet.table(&sheet.rows[0], &mut Vec::new());
    let has_unit = first.get("submitted").is_some_and(|field| field.value.text().ends_with(char::is_alphabetic));
    if !has_unit && (cells("submitted").all(is_packed_date) || cells("submitted").all(is_spreadsheet_date)) {
        let message = "could be dates or seconds; write \"2026-01-31 06:00\", or head the column submitted_s";
        findings.errors.push(first.error("submitted", message));
    }
    let remarks = sheet.remarks.iter().cloned().chain(two_sizes).chain(missing_totals(&rows)).collect();
    Ok((rows, remarks))
}

fn missing_totals(rows: &[Row]) -> impl Iterator<Item = Remark> {
    [Resource::Cores, Resource::Memory].into_iter().filter_map(|resource| {
        let lacks_it = |row: &&Row| match row.size {
            StatedSize::Totals { cpu: None, .. } => resource == Resource::Cores,
            StatedSize::Totals { memory: None, .. } => resource == Resource::Memory,
            _ => false,
        };
        let runs = rows.iter().filter(lacks_it).count();
        (runs > 0).then_some(Remark::NoTotal { resource, runs })
    })
}

fn wait(submitted: Submitted, started: Submitted) -> Read<Millis> {
    match started.millis() - submitted.millis() {
        wait if wait < -(CLOCK_SKEW.0 as i64) => {
            Err("is before the run was submitted; leave it empty if it is unknown".into())
        }
        wait => Ok(Millis(wait.max(0) as u64)),
    }
}

/// `two_sizes` gets a remark on the first row that has both kinds.
fn size(table: &Table, two_sizes: &mut Option<Remark>, findings: &mut Findings) -> StatedSize {
    let count = findings.optional(table, "executors", |text| values::whole(text, 1, MAX_TOTAL_CORES));
    let cores = findings.optional(table, "executor_cores", |text| values::whole(text, 1, MAX_NODE_CORES));
    let heap = findings.optional(table, "executor_memory", values::positive_size);
    // Exports write 0 for a total that they do not know.
    let cpu = findings.optional(table, "cores", |text| values::number(text, 0.0, MAX_TOTAL_CORES.into()));
    let cpu = cpu.filter(|&cores| cores > 0.0).map(|cores| Millicores(((cores * 1000.0).round() as u64).max(1)));
    let memory = findings.optional(table, "memory", values::size).filter(|&memory| memory > Mib::ZERO);

    let has_executors = count.is_some() || cores.is_some() || heap.is_some();
    let has_totals = cpu.is_some() || memory.is_some();
    let uses_totals = has_totals && count.is_none();
    if has_executors && has_totals {
        let used = if uses_totals { "totals" } else { "executors" };
        two_sizes.get_or_insert_with(|| Remark::TwoSizes { place: table.origin.to_string(), used: used.into() });
    }
    if uses_totals {
        StatedSize::Totals { cpu, memory }
    } else if has_executors {
        StatedSize::Executors { count, cores, heap }
    } else {
        StatedSize::Nothing
    }
}

fn is_packed_date(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit()) && time::starts_with_a_date(cell)
}

/// Days since 1900, of the years 2009 to 2036.
fn is_spreadsheet_date(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(|days: f64| (40_000.0..50_000.0).contains(&days))
}

fn duration(text: &str) -> Read<Millis> {
    if text.parse::<f64>().is_ok() { time::duration(&format!("{text}s")) } else { time::duration(text) }
}

fn submitted(text: &str, zone: &TimeZone) -> Read<Submitted> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = if number == text { Some(Millis::SECOND) } else { time::unit(&text[number.len()..]) };
    let Some((amount, unit)) = number.trim().parse::<f64>().ok().zip(unit) else {
        let is_duration = !text.contains(['-', '/']) && text.matches('.').count() < 2;
        return if is_duration {
            time::duration(text).map(Submitted::After)
        } else {
            time::moment(text, zone).map(Submitted::At)
        };
    };
    match Some(amount * unit.0 as f64)
        .filter(|millis| (0.0..LATEST).contains(millis))
        .map(|millis| Millis(millis.round() as u64))
    {
        Some(millis) if millis < EPOCH_FROM => Ok(Submitted::After(millis)),
        Some(millis) => Timestamp::from_millisecond(millis.0 as i64).map(Submitted::At).map_err(|why| why.to_string()),
        None => Err("is out of range for seconds; if it is in milliseconds, head the column submitted_ms".into()),
    }
}
