#!/usr/bin/env nextflow

// The paper's transformer, from scenario through fairseq to alignments. docs/transformer.md lists the parameters.

include { TRAIN_TRANSFORMER } from './subworkflows/train_transformer'
include { findFamilies } from './subworkflows/functions/families'
include { writeVersions } from './subworkflows/functions/outdir'
include { prepareProgram ; runOrStop ; runsNatively } from './subworkflows/functions/program'
include { readTable } from './subworkflows/functions/results'
include { stagedFile ; stagedFolder } from './subworkflows/functions/staging'

workflow {
    def options = checkedOptions(params)
    def scenarios = options.scenario.toString().tokenize(',').collect { name ->
        stagedFile('scenario.toml', scenarioFile(name) ?: error("--scenario: ${name} is neither a file nor a shipped scenario."))
    }
    def families = options.input ? findFamilies(options.input.toString()) : []
    def outdir = file(options.outdir.toString(), glob: false).resolve('transformer')
    if (outdir.exists() && families.any { family -> family.fasta.toRealPath().startsWith(outdir.toRealPath()) }) {
        error("--input lies in ${outdir}, which each run replaces. Choose another --outdir.")
    }
    if (runsNatively(options)) {
        runOrStop([projectDir.resolve('bin/betaalign-fairseq-train'), '--version'], false)
    }
    prepareProgram(['torch', 'msasim'], options)
    def given = families ? [[[id: 'alignments'], stagedFolder(families.collectEntries { family -> ["${family.id}.fa".toString(), family.fasta] })]] : []

    TRAIN_TRANSFORMER(scenarios, channel.fromList(given), options)

    TRAIN_TRANSFORMER.out.checkpoint
        .mix(TRAIN_TRANSFORMER.out.model, TRAIN_TRANSFORMER.out.alignments, TRAIN_TRANSFORMER.out.messages, TRAIN_TRANSFORMER.out.summaries, TRAIN_TRANSFORMER.out.scores)
        .map { _meta, result -> result }
        .collect()
        .map { results -> [results: results] }
        .combine(TRAIN_TRANSFORMER.out.versions.collect().map { reports -> [reports: reports] })
        .subscribe { finished, versions ->
            publish(finished.results, versions.reports, outdir)
            def summary = finished.results.find { result -> result.name == 'alignments.summary.tsv' }
            if (summary && readTable(summary).any { row -> row.status == 'failed' }) {
                def message = "Some families could not be aligned: see ${outdir.resolve(summary.name)}"
                options.allow_failures.toString() == 'true' ? log.warn(message) : error(message)
            }
        }
}

def checkedOptions(given) {
    def own = [source: 'concat', target: 'spaces', preset: 'small', updates: 10000, decoding: 'constrained', fairseq_args: '']
    def options = own + given
    if (!options.scenario) {
        error('Give --scenario: a TOML file or a dataset of the paper such as PD1, or several joined by commas.')
    }
    // The commands check the rest, but this one comes after the training.
    if (!(options.decoding in ['constrained', 'free'])) {
        error("--decoding must be constrained or free, not '${options.decoding}'.")
    }
    options
}

def scenarioFile(name) {
    def shipped = projectDir.resolve('betaalign_plugin/simulation/scenarios')
    [file(name, glob: false), shipped.resolve("${name}.toml"), shipped.resolve("paper/${name}.toml")].find { path -> path.isFile() }
}

// An earlier run's results are replaced only by a run that has a model.
def publish(results, reports, outdir) {
    if (results.any { result -> result.name == 'model.safetensors' }) {
        ['model', 'test', 'alignments'].each { name -> outdir.resolve(name).deleteDir() }
        ['test.score.json', 'test.messages.txt', 'test.summary.tsv', 'alignments.messages.txt', 'alignments.summary.tsv'].each { name -> outdir.resolve(name).delete() }
        outdir.mkdirs()
        results.each { result -> result.copyTo(outdir.resolve(result.name)) }
        writeVersions(outdir, reports)
    }
}
