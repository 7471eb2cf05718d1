include { BETAALIGN_SCORE } from '../modules/betaalign/score/main'
include { notesIn } from './functions/results'
include { stagedFile } from './functions/staging'

// Adds CS, SP and TC to the rows of the aligned families that have a truth. One that cannot be scored says why.
workflow SCORE_FAMILIES {
    take:
    unscored // channel of rows from publishFamily

    main:
    def ch_rows = unscored
        .map { row -> [[id: row.id.md5()], row] }
        .branch { _meta, row ->
            wanted: row.truth && row.status == 'aligned'
            other: true
        }
    BETAALIGN_SCORE(ch_rows.wanted.map { meta, row -> [meta, stagedFile('alignment', row.alignment), stagedFile('truth', row.truth)] })

    rows = ch_rows.wanted
        .join(BETAALIGN_SCORE.out.messages)
        .join(BETAALIGN_SCORE.out.scores, remainder: true)
        .map { _meta, row, messages, scores -> scores ? row + new groovy.json.JsonSlurper().parseText(scores.text) : notScored(row, messages) }
        .mix(ch_rows.other.map { _meta, row -> row })
    versions = BETAALIGN_SCORE.out.versions

    emit:
    rows
    versions
}

def notScored(row, messages) {
    def cause = notesIn(messages).join(' ').replaceFirst('^\\w+/', '')
    log.warn("${row.id} was not scored: ${cause}")
    row + [message: "${row.message} not scored: ${cause}".trim()]
}
