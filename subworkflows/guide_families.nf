include { BETAALIGN_GUIDE ; BETAALIGN_GUIDE as BETAALIGN_GUIDE_FIT } from '../modules/betaalign/guide/main'
include { notesIn ; publishFamily } from './functions/results'
include { stagedFile } from './functions/staging'

// Each reference is fitted once, however many families are added to it. No id or file name reaches a shell.
workflow GUIDE_FAMILIES {
    take:
    families // list of [id:, fasta:, reference:]
    options

    main:
    def byReference = families.groupBy { family -> family.reference.toUriString().md5() }
    def byHash = families.collectEntries { family -> [family.id.md5(), family] }

    BETAALIGN_GUIDE_FIT(
        channel.fromList(byReference.keySet() as List).map { hash ->
            [[id: hash], [], stagedFile('reference', byReference[hash][0].reference), []]
        }
    )
    def ch_fits = BETAALIGN_GUIDE_FIT.out.messages
        .join(BETAALIGN_GUIDE_FIT.out.model, remainder: true)
        .flatMap { meta, messages, model -> byReference[meta.id].collect { family -> [[id: family.id.md5()], notesIn(messages), model] } }

    BETAALIGN_GUIDE(
        ch_fits
            .filter { _meta, _notes, model -> model }
            .map { meta, _notes, model -> [meta, stagedFile('family.fa', byHash[meta.id].fasta), [], model] }
    )
    def ch_results = BETAALIGN_GUIDE.out.alignment
        .join(BETAALIGN_GUIDE.out.confidence)
        .join(BETAALIGN_GUIDE.out.scores)
        .map { meta, alignment, confidence, scores -> [meta, [alignment: alignment, confidence: confidence, scores: scores]] }
    def ch_unfitted = ch_fits.filter { _meta, _notes, model -> !model }.map { meta, notes, _model -> [meta, notes, null] }

    rows = ch_fits
        .join(BETAALIGN_GUIDE.out.messages)
        .map { meta, notes, _model, messages -> [meta, notes + notesIn(messages)] }
        .join(ch_results, remainder: true)
        .mix(ch_unfitted)
        .map { meta, notes, results -> publishFamily(byHash[meta.id], results, [notes: notes], options) }
    versions = BETAALIGN_GUIDE_FIT.out.versions.mix(BETAALIGN_GUIDE.out.versions)

    emit:
    rows
    versions
}
