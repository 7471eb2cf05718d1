// The pipeline copies its own results. publishDir works in the background, where the error that
// ends a run with bad families would cut it short, and it cannot withdraw an earlier run's file.
// This file includes none, since the strict parser of 25.04 fails on the includes of a file that several use.

def resultFiles(outdir, id) {
    [
        alignment: outdir.resolve("alignments/${id}.aln"),
        confidence: outdir.resolve("confidence/${id}.tsv"),
        scores: outdir.resolve("scores/${id}.tsv"),
        report: outdir.resolve("reports/${id}.html"),
        columns: outdir.resolve("columns/${id}.columns.tsv"),
        reversed: outdir.resolve("reversed/${id}.reversed.txt"),
        residues: outdir.resolve("residues/${id}.residues.tsv"),
        insertions: outdir.resolve("insertions/${id}.insertions.tsv"),
    ]
}

// Where the task of one family, which wrote `summary`, has the same files.
def filesBeside(summary, prefix) {
    def endings = [
        alignment: 'aln',
        confidence: 'confidence.tsv',
        scores: 'scores.tsv',
        report: 'html',
        columns: 'columns.tsv',
        residues: 'residues.tsv',
        insertions: 'insertions.tsv',
    ]
    endings.collectEntries { kind, ending -> [kind, summary.resolveSibling("${prefix}.${ending}")] }
}

// Publishes one family's files, keyed as in resultFiles, and returns its row of the summary.
def publishFamily(family, results, outcome, options) {
    def targets = resultFiles(options.outdir, family.id)
    targets.each { _kind, stale -> stale.delete() }
    def unreadable = [(family.fasta): 'the file', (family.reference): 'its reference'].find { source, _name -> source != null && !source.canRead() }
    def message = unreadable ? "${unreadable.value} cannot be read" : outcome.notes.join(' ')
    def row = [id: family.id, input: family.fasta.toUriString(), message: message]
    def written = results.findAll { _kind, result -> result.exists() }
    if (!written.alignment || !written.confidence) {
        return row + [status: 'failed', message: message ?: 'no alignment was written']
    }
    written
        .findAll { kind, _result -> kind != 'scores' || options.scores || family.reference }
        .each { kind, result -> result.copyTo(targets[kind]) }
    def unrelated = written.scores ? readTable(written.scores).findAll { score -> score.related == 'no' } : null
    row + outcome + [
        status: 'aligned',
        pairs: options.report ? pooledPairs(written.confidence, outcome.sequences) : null,
        unrelated: unrelated ?: [],
        suspects: unrelated?.size(),
        alignment: written.alignment,
        truth: family.truth,
    ]
}

// The expected share of all residue pairs that are right, or null if there are none.
def pooledPairs(confidence, sequences) {
    def columns = readTable(confidence).collect { column ->
        def depth = Math.round(column.occupancy.toDouble() * sequences)
        [count: depth * (depth - 1), share: column.pairs.toDouble()]
    }
    def count = columns.sum { column -> column.count }
    count ? (columns.sum { column -> column.count * column.share } / count).round(4) : null
}

// What became of each of `names`, by a file of --summary.
def summarised(summary, names) {
    def rows = readTable(summary).collectEntries { row -> [row.id, row] }
    names.collectEntries { name -> [name, outcomeOf(rows[tableCell(name)] ?: [:])] }
}

// The same for the summary of one family.
def outcomeIn(summary) {
    outcomeOf(readTable(summary)[0] ?: [:])
}

// Its notes, less the folders that the task had its files in, and its figures if they are known.
def outcomeOf(row) {
    [
        failed: row.status == 'failed',
        notes: [row.warnings, row.error].findAll().collect { cell -> withoutFolders(unquoted(cell)) },
        route: row.route,
        sequences: row.sequences ? row.sequences.toInteger() : null,
        columns: row.columns ? row.columns.toInteger() : null,
        mean_confidence: row.confidence ? row.confidence.toDouble() : null,
    ]
}

// For a command without --summary: its warnings and errors.
def notesIn(messages) {
    messages
        .readLines('UTF-8')
        .findAll { line -> line.startsWith('betaalign: ') }
        .collect { line -> withoutFolders(line.split(': ', 3).last()) }
}

def withoutFolders(note) {
    note.replaceAll('(?<!\\S)(input/(tree|reference)|families/add)/', '')
}

// The rows of a TSV file from BetaAlign, by column name. Its cells hold no tabs or line breaks.
def readTable(table) {
    def lines = table.readLines('UTF-8').collect { line -> line.split('\t', -1) as List }
    lines.drop(1).collect { cells -> [lines[0], cells].transpose().collectEntries() }
}

// Undoes tableCell, but for the apostrophe.
def unquoted(cell) {
    cell.startsWith('"') ? cell.substring(1, cell.size() - 1).replace('""', '"') : cell
}

def writeTable(target, columns, rows) {
    def lines = rows.collect { row -> columns.collect { column -> tableCell(row[column]) }.join('\t') }
    target.parent.mkdirs()
    target.setText(([columns.join('\t')] + lines).join('\n') + '\n', 'UTF-8')
    target
}

// As in `betaalign align --summary`. A leading apostrophe keeps a spreadsheet from running text as a formula.
def tableCell(value) {
    if (!(value instanceof CharSequence)) {
        return value == null ? '' : value
    }
    def text = value.replaceAll('\\p{Cntrl}', ' ').replaceFirst('^(?= *[=+@-])', "'")
    text.contains('"') ? '"' + text.replace('"', '""') + '"' : text
}
