include { BETAALIGN_ALIGNBATCH } from '../modules/betaalign/alignbatch/main'
include { ALIGN_IN_PARTS } from './align_in_parts'
include { GUIDE_FAMILIES } from './guide_families'
include { SCORE_FAMILIES } from './score_families'
include { batchesOf } from './functions/batches'
include { withdrawMultiqc ; writeMultiqc } from './functions/multiqc'
include { writeIndex } from './functions/report_index'
include { notesIn ; publishFamily ; resultFiles ; summarised ; writeTable } from './functions/results'
include { stagedFile ; stagedFolder ; taskName } from './functions/staging'

workflow ALIGN_FAMILIES {
    take:
    families // list of [id:, fasta:, tree:, reference:, truth:]
    model // channel of one [meta, files of the model]
    options

    main:
    withdrawMultiqc(options.outdir)
    def guided = families.findAll { family -> family.reference }
    def unguided = families.findAll { family -> !family.reference }
    def ch_rows = channel.empty()
    versions = channel.empty()
    if (options.parts > 1) {
        // No file name reaches a shell, and the id only in quotes, to name the joined files and so the report.
        def byHash = unguided.collectEntries { family -> [family.id.md5(), family] }
        def ch_families = channel.fromList(byHash.keySet() as List).map { hash ->
            def family = byHash[hash]
            [[id: hash, output_name: taskName(family.id)], stagedFile('family.fa', family.fasta), family.tree ? stagedFile('tree.nwk', family.tree) : []]
        }
        ALIGN_IN_PARTS(ch_families.combine(model).map { meta, fasta, tree, _model_meta, weights -> [meta, fasta, tree, weights] }, false)
        ch_rows = ALIGN_IN_PARTS.out.messages
            .join(ALIGN_IN_PARTS.out.join_messages, remainder: true)
            .flatMap { meta, split, joined -> publishJoined(byHash[meta.id], meta, split, joined, options) }
        versions = ALIGN_IN_PARTS.out.versions
    }
    else {
        def batches = batchesOf(unguided, options.batch_size).collectEntries { batch -> [batch.id, batch.families] }
        def ch_folders = channel.fromList(batches.keySet() as List).map { id -> [[id: id], stagedBatch(batches[id])] }
        BETAALIGN_ALIGNBATCH(ch_folders.combine(model).map { meta, folder, _model_meta, weights -> [meta, folder, weights] })
        ch_rows = BETAALIGN_ALIGNBATCH.out.results.flatMap { meta, results -> publishBatch(batches[meta.id], results, options) }
        versions = BETAALIGN_ALIGNBATCH.out.versions
    }
    if (guided) {
        GUIDE_FAMILIES(guided, options)
        ch_rows = ch_rows.mix(GUIDE_FAMILIES.out.rows)
        versions = versions.mix(GUIDE_FAMILIES.out.versions)
    }
    if (families.any { family -> family.truth }) {
        SCORE_FAMILIES(ch_rows)
        ch_rows = SCORE_FAMILIES.out.rows
        versions = versions.mix(SCORE_FAMILIES.out.versions)
    }

    failures = ch_rows
        .toSortedList { a, b -> a.id <=> b.id }
        .filter { rows -> rows.size() == families.size() }
        .flatMap { rows ->
            def columns = ['id', 'status', 'sequences', 'columns', 'mean_confidence', 'input', 'message', 'route', 'suspects', 'cs', 'sp', 'tc']
            writeTable(options.outdir.resolve('summary.tsv'), columns, rows)
            writeMultiqc(options.outdir, rows)
            if (options.report) {
                writeIndex(options.outdir.resolve('reports/index.html'), rows)
            }
            rows.findAll { row -> row.status == 'failed' }
        }

    emit:
    failures
    versions
}

// Only the folder is staged, so no id or file name reaches a shell.
def stagedBatch(families) {
    def sources = families.collectEntries { family ->
        def name = taskName(family.id)
        [(name + '.fa'): family.fasta] + (family.tree ? [('trees/' + name + '.nwk'): family.tree] : [:])
    }
    stagedFolder(sources)
}

// `split` and `joined` are the messages of those two tasks, beside which their other files lie.
// No row for a family that was split but not joined: a task has failed, and the run with it.
def publishJoined(family, meta, split, joined, options) {
    def endings = [alignment: '.aln', confidence: '.confidence.tsv', report: '.html', columns: '.columns.tsv']
    def results = endings.collectEntries { kind, ending -> [kind, joined?.resolveSibling(meta.output_name + ending)] }
    results.reversed = split.resolveSibling(meta.id + '.reversed.txt')
    def notes = ([split] + (joined ? [joined] : [])).collectMany { messages -> notesIn(messages) }
    joined || !split.resolveSibling(meta.id + '.job').exists() ? [publishFamily(family, results, [notes: notes], options)] : []
}

def publishBatch(families, results, options) {
    def outcomes = summarised(results.resolve('summary.tsv'), families.collect { family -> taskName(family.id) })
    families.collect { family ->
        def name = taskName(family.id)
        def written = resultFiles(results, name) + [scores: results.resolve("scores/${name}.scores.tsv")]
        publishFamily(family, written, outcomes[name], options)
    }
}
