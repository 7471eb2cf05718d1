include { BETAALIGN_ALIGNBATCH ; BETAALIGN_ALIGNBATCH as BETAALIGN_ADDBATCH ; BETAALIGN_ALIGNBATCH as BETAALIGN_REFINEBATCH } from '../modules/betaalign/alignbatch/main'
include { ALIGN_IN_PARTS } from './align_in_parts'
include { GUIDE_FAMILIES } from './guide_families'
include { SCORE_FAMILIES } from './score_families'
include { batchesOf } from './functions/batches'
include { withdrawMultiqc ; writeMultiqc } from './functions/multiqc'
include { writeIndex } from './functions/report_index'
include { filesBeside ; outcomeIn ; publishFamily ; resultFiles ; summarised ; writeTable } from './functions/results'
include { stagedFile ; stagedFolder ; taskName } from './functions/staging'

workflow ALIGN_FAMILIES {
    take:
    families // list of [id:, fasta:, tree:, reference:, truth:, command:]
    model // channel of one [meta, files of the model]
    options

    main:
    withdrawMultiqc(options.outdir)
    def byCommand = families.groupBy { family -> family.command }
    def batched = byCommand.subMap(['add', 'refine'] + (options.parts > 1 ? [] : ['align']))
    def ch_batches = channel
        .fromList(batched.collectMany { _command, alike -> batchesOf(alike, options.batch_size) })
        .map { batch -> [[id: batch.id, command: batch.families[0].command], stagedBatch(batch.families), batch.families] }
    def ch_tasks = ch_batches
        .combine(model)
        .map { meta, folder, _families, _model_meta, weights -> [meta, folder, weights] }
        .branch { meta, _folder, _weights ->
            add: meta.command == 'add'
            refine: meta.command == 'refine'
            align: true
        }
    BETAALIGN_ALIGNBATCH(ch_tasks.align)
    BETAALIGN_ADDBATCH(ch_tasks.add)
    BETAALIGN_REFINEBATCH(ch_tasks.refine)
    def ch_rows = BETAALIGN_ALIGNBATCH.out.results
        .mix(BETAALIGN_ADDBATCH.out.results, BETAALIGN_REFINEBATCH.out.results)
        .join(ch_batches)
        .flatMap { _meta, results, _folder, members -> publishBatch(members, results, options) }
    versions = BETAALIGN_ALIGNBATCH.out.versions.mix(BETAALIGN_ADDBATCH.out.versions, BETAALIGN_REFINEBATCH.out.versions)

    if (options.parts > 1) {
        // No file name reaches a shell, and the id only in quotes, to name the joined files and so the report.
        def byHash = (byCommand.align ?: []).collectEntries { family -> [family.id.md5(), family] }
        def ch_families = channel.fromList(byHash.keySet() as List).map { hash ->
            def family = byHash[hash]
            [[id: hash, output_name: taskName(family.id)], stagedFile('family.fa', family.fasta), family.tree ? stagedFile('tree.nwk', family.tree) : []]
        }
        ALIGN_IN_PARTS(ch_families.combine(model).map { meta, fasta, tree, _model_meta, weights -> [meta, fasta, tree, weights] }, false)
        ch_rows = ALIGN_IN_PARTS.out.summary
            .join(ALIGN_IN_PARTS.out.join_summary, remainder: true)
            .flatMap { meta, split, joined -> publishJoined(byHash[meta.id], meta, split, joined, options) }
            .mix(ch_rows)
        versions = versions.mix(ALIGN_IN_PARTS.out.versions)
    }
    if (byCommand.guide) {
        GUIDE_FAMILIES(byCommand.guide, options)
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
    def shared = families.collect { family -> family.reference }.toSet().size() == 1
    def sources = families.collectEntries { family ->
        def name = taskName(family.id)
        def reference = shared ? 'add/reference' : 'add/reference/' + name + '.fa'
        [(name + '.fa'): family.fasta, ('trees/' + name + '.nwk'): family.tree, (reference): family.reference]
    }
    stagedFolder(sources.findAll { _name, source -> source != null })
}

// `split` and `joined` are the summaries of those two tasks.
// No row for a family that was split but not joined: a task has failed, and the run with it.
def publishJoined(family, meta, split, joined, options) {
    def plan = outcomeIn(split)
    if (!joined) {
        return plan.failed ? [publishFamily(family, [:], plan, options)] : []
    }
    def outcome = outcomeIn(joined)
    def results = filesBeside(joined, meta.output_name) + [reversed: split.resolveSibling(meta.id + '.reversed.txt')]
    [publishFamily(family, results, outcome + [route: plan.route, notes: (plan.notes + outcome.notes).unique()], options)]
}

def publishBatch(families, results, options) {
    def outcomes = summarised(results.resolve('summary.tsv'), families.collect { family -> taskName(family.id) })
    families.collect { family ->
        def name = taskName(family.id)
        def written = resultFiles(results, name) + [scores: results.resolve("scores/${name}.scores.tsv")]
        publishFamily(family, written, outcomes[name], options)
    }
}
