// The pipeline copies its own results. publishDir works in the background, where the error that
// ends a run with bad families would cut it short, and it cannot withdraw an earlier run's file.

def resultFiles(outdir, id) {
    [
        alignment: outdir.resolve("alignments/${id}.aln"),
        confidence: outdir.resolve("confidence/${id}.tsv"),
        scores: outdir.resolve("scores/${id}.tsv"),
        report: outdir.resolve("reports/${id}.html"),
        columns: outdir.resolve("columns/${id}.columns.tsv"),
        reversed: outdir.resolve("reversed/${id}.reversed.txt"),
    ]
}

// Guards the inputs, and withdraws the tables that would vouch for a run that then stops early.
def prepareOutdir(options, families, examples) {
    def training = options.scenario || options.like
    def tables = (families ? ['summary.tsv'] : []) + (training ? ['training/scores.tsv', 'training/features.tsv'] : [])
    def others = training ? ['training/model.safetensors'] : []
    def namesake = options.report ? families.find { family -> family.id.equalsIgnoreCase('index') } : null
    if (namesake) {
        error("The report of ${namesake.fasta} would replace reports/index.html. Give the family another id than '${namesake.id}'.")
    }
    def earlier = (tables + others).collect { name -> options.outdir.resolve(name) }
        .plus(families.collectMany { family -> resultFiles(options.outdir, family.id).values() })
        .findAll { result -> result.exists() }
        .collect { result -> result.toRealPath() }
        .toSet()
    def inputs = (families + examples).collectMany { family -> [family.fasta, family.tree, family.reference] } + [options.model, options.input ? file(options.input, glob: false) : null]
    def clash = earlier ? inputs.find { input -> input instanceof Path && input.exists() && input.toRealPath() in earlier } : null
    if (clash) {
        error("${clash} is an input, and a result would replace it. Choose another --outdir.")
    }
    options.outdir.mkdirs()
    if (options.outdir.scheme == 'file' && !options.outdir.canWrite()) {
        error("--outdir: cannot write to ${options.outdir}.")
    }
    if (!workflow.preview) {
        tables.each { name -> options.outdir.resolve(name).delete() }
    }
}

// Publishes one family's files, keyed as in resultFiles, and returns its row of the summary.
def publishFamily(family, results, messages, outdir) {
    def alignment = results?.alignment
    def confidence = results?.confidence
    def targets = resultFiles(outdir, family.id)
    targets.each { _kind, stale -> stale.delete() }
    def row = [id: family.id, input: family.fasta.toUriString(), message: messages.join(' ')]
    if (!alignment?.exists() || !confidence?.exists()) {
        return row + [status: 'failed', message: row.message ?: 'no alignment was written']
    }
    results.findAll { _kind, result -> result?.exists() }.each { kind, result -> result.copyTo(targets[kind]) }
    def values = confidence.readLines().drop(1).collect { line -> line.substring(line.indexOf('\t') + 1).toDouble() }
    row + [
        status: 'aligned',
        sequences: alignment.withReader('ISO-8859-1') { reader -> reader.lines().filter { line -> line.startsWith('>') }.count() },
        columns: values.size(),
        mean_confidence: values ? (values.sum() / values.size()).round(4) : null,
    ]
}

def writeVersions(outdir, reports) {
    def target = outdir.resolve('versions.yml')
    def pipeline = "pipeline:\n    betaalign: ${workflow.manifest.version}\n    nextflow: ${workflow.nextflow.version}\n"
    target.text = reports.collect { report -> report.text }.toSet().sort().join() + pipeline
    target
}

def writeTable(target, columns, rows) {
    def lines = rows.collect { row -> columns.collect { column -> tableCell(row[column]) }.join('\t') }
    target.parent.mkdirs()
    target.setText(([columns.join('\t')] + lines).join('\n') + '\n', 'UTF-8')
    target
}

// A leading apostrophe keeps a spreadsheet from running text as a formula.
def tableCell(value) {
    if (!(value instanceof CharSequence)) {
        return value == null ? '' : value
    }
    def text = value.replaceAll('\\p{Cntrl}', ' ').replaceFirst('^(?= *[=+@-])', "'")
    text.contains('"') ? '"' + text.replace('"', '""') + '"' : text
}
