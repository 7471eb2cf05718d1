include { BETAALIGN_ALIGNPART } from '../modules/betaalign/alignpart/main'
include { BETAALIGN_JOIN } from '../modules/betaalign/join/main'
include { BETAALIGN_SPLIT } from '../modules/betaalign/split/main'

// Segmented alignment: each family is cut into segments or clades, which are aligned as separate tasks and joined.
workflow ALIGN_IN_PARTS {
    take:
    families // channel of [meta, fasta, tree or [], model], with the model as BETAALIGN_SPLIT takes it
    compress // boolean

    main:
    // A job holds its model files, but not the folder of ESM-2, which goes along with it.
    def ch_esm = families.map { meta, _fasta, _tree, model -> [meta, [model].flatten().findAll { path -> path.isDirectory() }] }
    BETAALIGN_SPLIT(families)
    def ch_jobs = BETAALIGN_SPLIT.out.job
        .join(ch_esm)
        .map { meta, job, esm -> [meta, [job] + esm, job.list().count { name -> name.endsWith('.fa') }] }
    BETAALIGN_ALIGNPART(ch_jobs.flatMap { meta, job, count -> (1..count).collect { number -> [meta, job, number] } })

    // A family is joined as soon as its own parts are done. They are sorted, so that a resumed run finds the task.
    def ch_aligned = ch_jobs
        .combine(BETAALIGN_ALIGNPART.out.aligned, by: 0)
        .map { meta, job, count, files -> [groupKey([meta, job], count), files] }
        .groupTuple()
        .map { key, parts -> key.groupTarget + [parts.flatten().sort { path -> path.name }] }
    BETAALIGN_JOIN(ch_aligned, compress)

    alignment = BETAALIGN_JOIN.out.alignment
    confidence = BETAALIGN_JOIN.out.confidence
    messages = BETAALIGN_SPLIT.out.messages
    report = BETAALIGN_JOIN.out.report
    columns = BETAALIGN_JOIN.out.columns
    reversed = BETAALIGN_SPLIT.out.reversed
    join_messages = BETAALIGN_JOIN.out.messages
    scores = BETAALIGN_JOIN.out.scores
    residues = BETAALIGN_JOIN.out.residues
    summary = BETAALIGN_SPLIT.out.summary
    join_summary = BETAALIGN_JOIN.out.summary
    versions = BETAALIGN_SPLIT.out.versions.mix(BETAALIGN_ALIGNPART.out.versions, BETAALIGN_JOIN.out.versions)

    emit:
    alignment
    confidence
    messages
    versions
    report
    columns
    reversed
    join_messages
    scores
    residues
    summary
    join_summary
}
