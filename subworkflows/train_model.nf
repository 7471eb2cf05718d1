include { BETAALIGN_ALIGNBATCH } from '../modules/betaalign/alignbatch/main'
include { BETAALIGN_SCORE } from '../modules/betaalign/score/main'
include { BETAALIGN_SIMULATE } from '../modules/betaalign/simulate/main'
include { BETAALIGN_TRAIN } from '../modules/betaalign/train/main'
include { BETAALIGN_TRAINLIKE } from '../modules/betaalign/trainlike/main'
include { notesIn ; writeTable } from './functions/results'

// Trains on a scenario, or on one that is estimated from families, and scores the model on further simulations of it.
workflow TRAIN_MODEL {
    take:
    source // a TOML file; with options.like, a folder of families
    start // channel of one [meta, model file or []]
    options

    main:
    def ch_scenario = channel.of(source)
    def ch_trained = channel.empty()
    def ch_versions = channel.empty()
    if (options.like) {
        BETAALIGN_TRAINLIKE([[id: 'model'], source], start)
        ch_trained = BETAALIGN_TRAINLIKE.out.model.join(BETAALIGN_TRAINLIKE.out.log)
        ch_versions = BETAALIGN_TRAINLIKE.out.versions
        ch_scenario = BETAALIGN_TRAINLIKE.out.scenario
            .join(BETAALIGN_TRAINLIKE.out.messages)
            .map { _meta, scenario, messages ->
                notesIn(messages).each { note -> log.warn(note) }
                scenario.copyTo(options.outdir.resolve('training/estimate.toml'))
                scenario
            }
    }
    BETAALIGN_SIMULATE(ch_scenario.flatMap { scenario -> shards(options).collect { shard -> [[id: shard.id], scenario, shard.start, shard.count] } })
    def ch_test_sequences = BETAALIGN_SIMULATE.out.sequences.filter { meta, _folder -> meta.id == 'test' }
    def ch_references = BETAALIGN_SIMULATE.out.references.branch { meta, _folder ->
        test: meta.id == 'test'
        train: true
    }

    if (!options.like) {
        BETAALIGN_TRAIN(
            ch_references.train
                .toSortedList { a, b -> a[0].id <=> b[0].id }
                .filter { finished -> finished.size() == shards(options).size() - 1 }
                .map { finished -> [[id: 'model'], finished.collect { shard -> shard[1] }] },
            start,
        )
        ch_trained = BETAALIGN_TRAIN.out.model.join(BETAALIGN_TRAIN.out.log)
        ch_versions = BETAALIGN_TRAIN.out.versions
    }
    model = ch_trained.map { _meta, weights, losses ->
        weights.copyTo(options.outdir.resolve('training/model.safetensors'))
        losses.copyTo(options.outdir.resolve('training/loss.tsv'))
        [[id: 'trained'], weights]
    }

    BETAALIGN_ALIGNBATCH(
        start.mix(model).combine(ch_test_sequences).map { meta, weights, _test_meta, folder -> [meta, folder, weights] }
    )
    BETAALIGN_SCORE(
        BETAALIGN_ALIGNBATCH.out.results
            .combine(ch_references.test)
            .map { meta, results, _test_meta, folder -> [meta, results.resolve('alignments'), folder] }
    )
    def ch_scored = BETAALIGN_SCORE.out.scores
        .map { meta, json -> [model: meta.id] + new groovy.json.JsonSlurper().parseText(json.text) }
        .toSortedList { a, b -> a.model <=> b.model }
        .filter { rows -> rows.size() == 2 }
        .map { rows ->
            def features = rows.collectMany { row -> row.features.collect { name, figures -> [model: row.model, feature: name] + figures } }
            writeTable(options.outdir.resolve('training/features.tsv'), ['model', 'feature', 'test', 'reference', 'deviation', 'rare'], features)
            writeTable(options.outdir.resolve('training/scores.tsv'), ['model', 'families', 'invalid', 'cs', 'sp', 'tc'], rows)
        }

    // The versions wait for the table, since the run may end in an error once it has them.
    versions = BETAALIGN_SIMULATE.out.versions
        .mix(ch_versions, BETAALIGN_ALIGNBATCH.out.versions, BETAALIGN_SCORE.out.versions)
        .combine(ch_scored)
        .map { report, _table -> report }

    emit:
    model
    versions
}

// Simulated families are numbered. The first are held out, and training takes the ones after them.
// Adapting to families simulates its own.
def shards(options) {
    def training = (0..<options.train_families).step(options.shard_size).collect { offset ->
        [id: 'train' + offset, start: options.test_families + offset, count: Math.min(options.shard_size, options.train_families - offset)]
    }
    [[id: 'test', start: 0, count: options.test_families]] + (options.like ? [] : training)
}
