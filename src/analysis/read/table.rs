//! Finds the tables among a tool's other output, as CSV with any separator or as aligned text.

use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use super::rows;

/// A row of a table, whose cells are found by the names of their columns.
pub struct Row<'a> {
    /// The number of the table in the text.
    pub table: usize,
    columns: &'a [Column],
    cells: &'a [String],
}

struct Column {
    key: String,
    /// The unit from the heading's brackets, or from the row of units under it.
    unit: Option<String>,
}

impl Column {
    /// Reads a heading. Its key is in lower case, without spaces or a unit: `Total Time (ns)` gives
    /// `totaltime`, and `Time (%)` gives `time%`.
    fn new(heading: &str) -> Self {
        let bracketed = heading.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let (name, unit) = match bracketed {
            Some((_, "%")) | None => (heading, None),
            Some((name, unit)) => (name, Some(unit.trim().to_lowercase())),
        };
        let is_dropped = |c: char| c.is_whitespace() || "()".contains(c);
        let key = name.to_lowercase().replace(is_dropped, "");
        Self { key, unit }
    }
}

impl Row<'_> {
    fn place(&self, key: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.place(key).is_some()
    }

    /// Returns the cell of a column, unless it is empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        let cell = self.cells.get(self.place(key)?)?;
        Some(cell.as_str()).filter(|cell| !cell.is_empty())
    }

    pub fn any(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn unit(&self, key: &str) -> Option<&str> {
        self.columns[self.place(key)?].unit.as_deref()
    }

    /// Reads a time in the column's unit, or in `default_unit` if the table names none.
    pub fn nanoseconds(&self, key: &str, default_unit: Option<&str>) -> Option<u64> {
        let scale = rows::scale(self.unit(key).or(default_unit)?)?;
        rows::nanoseconds(self.get(key)?, scale)
    }
}

/// What [`walk`] saw besides rows.
#[derive(Default)]
pub struct Walked {
    pub tables: usize,
    /// Whether the text ends in the middle of a row.
    pub is_cut_off: bool,
}

/// Calls `visit` for each row of each table. A table starts at a line that has all the columns of
/// one of `headers`. Each line is read by itself, so that a stray quote swallows no row.
pub fn walk(text: &str, headers: &[&[&str]], mut visit: impl FnMut(&Row)) -> Walked {
    let mut splitters = [b',', b';', b'\t', b'|', b' '].map(Splitter::new);
    let mut walked = Walked::default();
    let mut table: Option<Table> = None;
    for line in text.split(['\n', '\r']) {
        let line = line.trim_start_matches('\u{feff}');
        if line.trim().is_empty() {
            continue;
        }
        walked.is_cut_off = false;
        if let Some(found) = Table::starting_at(line, &mut splitters, headers) {
            table = Some(found);
            walked.tables += 1;
            continue;
        }
        let Some(table) = &mut table else { continue };
        let cells = splitters[table.splitter].split(line);
        let is_row = line
            .trim_start()
            .starts_with(|c: char| c == '"' || c.is_ascii_digit());
        let is_short = cells.len() < table.shortest_row.unwrap_or(table.columns.len());
        let is_open = line.matches('"').count() % 2 == 1;
        walked.is_cut_off = is_row && (is_open || is_short && !text.ends_with(['\n', '\r']));
        if is_row && !is_open && cells.len() > table.columns.len() / 2 {
            table.shortest_row = Some(table.shortest_row.unwrap_or(usize::MAX).min(cells.len()));
        }
        if let Some(cells) = table.data(line, cells).filter(|_| !is_open) {
            visit(&Row {
                table: walked.tables,
                columns: &table.columns,
                cells: &cells,
            });
        }
    }
    walked
}

struct Table {
    splitter: usize,
    columns: Vec<Column>,
    /// The characters that each column covers, from the dashes under an aligned header.
    ruler: Vec<Range<usize>>,
    shortest_row: Option<usize>,
    has_data: bool,
}

impl Table {
    fn starting_at<'a>(
        line: &'a str,
        splitters: &mut [Splitter<'a>],
        headers: &[&[&str]],
    ) -> Option<Self> {
        // Nearly every row starts with a number, and no header does.
        let start = line.trim_start_matches(|c: char| !c.is_alphanumeric());
        if start.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        splitters.iter_mut().enumerate().find_map(|(at, splitter)| {
            line.contains(char::from(splitter.separator))
                .then_some(())?;
            let columns = Vec::from_iter(splitter.split(line).iter().map(|it| Column::new(it)));
            let has = |key: &&str| columns.iter().any(|column| column.key == *key);
            headers.iter().find(|keys| keys.iter().all(has))?;
            Some(Self {
                splitter: at,
                columns,
                ruler: Vec::new(),
                shortest_row: None,
                has_data: false,
            })
        })
    }

    /// Returns the cells of a row of data, and takes note of a ruler or a row of units.
    fn data(&mut self, line: &str, mut cells: Vec<String>) -> Option<Vec<String>> {
        if line.trim_start().starts_with("--") {
            self.ruler = runs_of_dashes(line);
            return None;
        }
        if !cells
            .iter()
            .any(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        {
            if !self.has_data && cells.iter().any(|cell| rows::scale(cell).is_some()) {
                for (column, unit) in self.columns.iter_mut().zip(cells) {
                    column.unit = Some(unit);
                }
            }
            return None;
        }
        self.has_data = true;
        let width = self.columns.len();
        if cells.len() != width && self.ruler.len() == width {
            let characters = Vec::from_iter(line.chars());
            let cell = |(at, range): (usize, &Range<usize>)| {
                let length = if at + 1 == width {
                    usize::MAX
                } else {
                    range.len()
                };
                let text = String::from_iter(characters.iter().skip(range.start).take(length));
                text.trim().to_owned()
            };
            return Some(self.ruler.iter().enumerate().map(cell).collect());
        }
        // Old versions of nsys leave a name's commas unquoted.
        if cells.len() > width && cells.last().is_some_and(|last| !last.is_empty()) {
            let name = cells.split_off(width - 1).join(", ");
            cells.push(name);
        }
        Some(cells)
    }
}

fn runs_of_dashes(line: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in line.chars().enumerate().filter(|(_, c)| *c == '-') {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// A splitter cuts lines into cells. It keeps one CSV reader, since a reader is slow to make.
struct Splitter<'a> {
    separator: u8,
    reader: csv::Reader<Cursor<&'a [u8]>>,
}

impl<'a> Splitter<'a> {
    fn new(separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator);
        let reader = builder.from_reader(Cursor::new(&b""[..]));
        Self { separator, reader }
    }

    fn split(&mut self, line: &'a str) -> Vec<String> {
        if self.separator == b' ' {
            let cells = line.split("  ").map(str::trim).filter(|it| !it.is_empty());
            return cells.map(str::to_owned).collect();
        }
        *self.reader.get_mut() = Cursor::new(line.trim_matches(' ').as_bytes());
        let mut record = csv::StringRecord::new();
        let rewound = self
            .reader
            .seek_raw(SeekFrom::Start(0), csv::Position::new());
        if rewound
            .and_then(|()| self.reader.read_record(&mut record))
            .is_err()
        {
            return Vec::new();
        }
        let cell = |cell: &str| {
            // A spreadsheet separates by semicolons where the comma is the decimal mark.
            let is_digits = |it: &str| !it.is_empty() && it.bytes().all(|b| b.is_ascii_digit());
            match cell.split_once(',').filter(|_| self.separator == b';') {
                Some((a, b)) if is_digits(a) && is_digits(b) => format!("{a}.{b}"),
                _ => cell.to_owned(),
            }
        };
        record.iter().map(str::trim).map(cell).collect()
    }
}
