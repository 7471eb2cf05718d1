include { BETAALIGN_GUIDE ; BETAALIGN_GUIDE as BETAALIGN_GUIDE_FIT } from '../modules/betaalign/guide/main'
include { filesBeside ; notesIn ; outcomeIn ; publishFamily } from './functions/results'
include { stagedFile ; taskName } from './functions/staging'

// Each reference is fitted once, however many families are added to it. No file name reaches a shell, and an id only in quotes.
workflow GUIDE_FAMILIES {
    take:
    families // list of [id:, fasta:, reference:]
    options

    main:
    def byReference = families.groupBy { family -> family.reference.toUriString().md5() }
    def ch_references = channel
        .fromList(byReference.keySet() as List)
        .map { hash -> [[id: hash], stagedFile('reference', byReference[hash][0].reference)] }
    BETAALIGN_GUIDE_FIT(ch_references.map { meta, reference -> [meta, [], reference, []] })

    // Fitting writes no summary. Where it gave no model, each family gets the reference itself, and its summary says why.
    def ch_families = ch_references
        .join(BETAALIGN_GUIDE_FIT.out.messages)
        .join(BETAALIGN_GUIDE_FIT.out.model, remainder: true)
        .flatMap { meta, reference, messages, model ->
            byReference[meta.id].collect { family ->
                def job = model ? [reference: [], model: model, notes: notesIn(messages)] : [reference: reference, model: [], notes: []]
                [[id: family.id.md5(), report_name: taskName(family.id)], family, job]
            }
        }
    BETAALIGN_GUIDE(ch_families.map { meta, family, job -> [meta, stagedFile('family.fa', family.fasta), job.reference, job.model] })

    rows = ch_families
        .join(BETAALIGN_GUIDE.out.summary)
        .map { meta, family, job, summary ->
            def outcome = outcomeIn(summary)
            publishFamily(family, filesBeside(summary, meta.id), outcome + [notes: job.notes + outcome.notes], options)
        }
    versions = BETAALIGN_GUIDE_FIT.out.versions.mix(BETAALIGN_GUIDE.out.versions)

    emit:
    rows
    versions
}
