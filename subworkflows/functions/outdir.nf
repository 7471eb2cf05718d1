include { resultFiles } from './results'

def tablesOf(options, families) {
    def names = (families ? ['summary.tsv'] : []) + (options.scenario || options.like ? ['training/scores.tsv', 'training/features.tsv'] : [])
    names.collect { name -> options.outdir.resolve(name) }
}

// Guards the inputs.
def checkOutdir(options, families, examples) {
    def models = options.scenario || options.like ? [options.outdir.resolve('training/model.safetensors')] : []
    def namesake = options.report ? families.find { family -> family.id.equalsIgnoreCase('index') } : null
    if (namesake) {
        error("The report of ${namesake.fasta} would replace reports/index.html. Give the family another id than '${namesake.id}'.")
    }
    def earlier = (tablesOf(options, families) + models)
        .plus(families.collectMany { family -> resultFiles(options.outdir, family.id).values() })
        .findAll { result -> result.exists() }
        .collect { result -> result.toRealPath() }
        .toSet()
    def inputs = (families + examples).collectMany { family -> [family.fasta, family.tree, family.reference, family.truth] } + [options.model, options.input ? file(options.input, glob: false) : null]
    def clash = earlier ? inputs.find { input -> input instanceof Path && input.exists() && input.toRealPath() in earlier } : null
    if (clash) {
        error("${clash} is an input, and a result would replace it. Choose another --outdir.")
    }
    options.outdir.mkdirs()
    if (options.outdir.scheme == 'file' && !options.outdir.canWrite()) {
        error("--outdir: cannot write to ${options.outdir}.")
    }
}

// An earlier run's would vouch for one that then stops early.
def withdrawTables(options, families) {
    if (!workflow.preview) {
        tablesOf(options, families).each { table -> table.delete() }
    }
}

def writeVersions(outdir, reports) {
    def target = outdir.resolve('versions.yml')
    def pipeline = "pipeline:\n    betaalign: ${workflow.manifest.version}\n    nextflow: ${workflow.nextflow.version}\n"
    target.text = reports.collect { report -> report.text }.toSet().sort().join() + pipeline
    target
}
