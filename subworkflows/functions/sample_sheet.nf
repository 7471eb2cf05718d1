// The families of a sample sheet, as a spreadsheet saves it.
def readSampleSheet(sheet) {
    def text = new String(sheet.bytes, 'UTF-8').replace('\uFEFF', '')
    if (text.contains('\uFFFD')) {
        error("${sheet}: not UTF-8 text. Save it as 'CSV UTF-8'.")
    }
    // Rows above the header are titles.
    def table = [',', ';', '\t']
        .collect { separator -> splitRows(text, separator).dropWhile { row -> !columnNames(row).containsAll(['id', 'fasta']) } }
        .find { rows -> rows }
    if (!table) {
        error("${sheet}: no header row with the columns id and fasta.")
    }
    def columns = columnNames(table.head())
    def known = ['id', 'fasta', 'reference', 'tree']
    def repeated = known.find { name -> columns.count(name) > 1 }
    if (repeated) {
        error("${sheet}: the column ${repeated} appears twice.")
    }
    def unused = columns - known - ['']
    if (unused) {
        log.warn("${sheet}: these columns are not used: ${unused.join(', ')}")
    }
    table.tail()
        .findAll { row -> row.cells.any() && columnNames(row) != columns }
        .collect { row -> familyOfRow(sheet, columns, row) }
        .findAll()
}

def columnNames(row) {
    row.cells.collect { cell -> cell.toLowerCase(Locale.ROOT) }
}

// Nextflow's splitCsv misreads a doubled quote or a line break in a quoted cell.
def splitRows(text, separator) {
    def rows = [[number: 1, cells: []]]
    def cell = ' *(?:"((?:[^"]++|"")*+)" *|([^SEP\\r\\n]*))(SEP|\\r\\n?|\\n|\\z)'.replace('SEP', separator)
    (text =~ cell).each { _whole, quoted, bare, end ->
        rows.last().cells.add((quoted == null ? bare : quoted.replace('""', '"')).replaceAll('^\\h+|\\h+\\z', ''))
        if (end != separator) {
            rows.add([number: rows.size() + 1, cells: []])
        }
    }
    rows
}

def familyOfRow(sheet, columns, row) {
    def place = "${sheet}, row ${row.number}"
    if (row.cells.drop(columns.size()).any()) {
        error("${place}: more cells than the header has. Put a cell that holds the separator in quotes.")
    }
    def cells = [columns, row.cells].transpose().collectEntries()
    // In the sheet of nf-core/multiplesequencealign, a reference is what to score against, and a row may have only structures.
    def isNfCore = 'optional_data' in columns
    if (isNfCore && cells.optional_data && !cells.fasta) {
        log.warn("${place}: skipped, as it has no fasta.")
        return null
    }
    if (cells.reference && cells.tree && !isNfCore) {
        error("${place}: adding sequences to a reference takes no tree. Leave one of the two cells empty.")
    }
    def missing = ['id', 'fasta'].find { name -> !cells[name] }
    if (missing) {
        error("${place}: the ${missing} cell is empty.")
    }
    def folders = (isNfCore ? [workflow.launchDir] : []) + [sheet.parent]
    def sources = [fasta: cells.fasta, tree: cells.tree, (isNfCore ? 'truth' : 'reference'): cells.reference]
    [id: cells.id, origin: place] + sources.collectEntries { kind, cell -> [kind, cell ? fileOfCell(folders, cell, place) : null] }
}

def fileOfCell(folders, cell, place) {
    def paths = cell.contains('://') ? [file(cell, glob: false)] : folders.collect { folder -> folder.resolve(cell).normalize() }
    paths.find { path -> path.isFile() } ?: error("${place}: ${paths.last()} is not a file. A relative path starts at the sheet's folder.")
}
