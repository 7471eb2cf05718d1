#!/usr/bin/env nextflow

include { BETAALIGN_DOWNLOAD } from './modules/betaalign/download/main'
include { ALIGN_FAMILIES } from './subworkflows/align_families'
include { TRAIN_MODEL } from './subworkflows/train_model'
include { findFamilies ; withCommands ; withReference ; withTree } from './subworkflows/functions/families'
include { checkOutdir ; withdrawTables ; writeVersions } from './subworkflows/functions/outdir'
include { checkedParameters ; helpText } from './subworkflows/functions/parameters'
include { prepareProgram } from './subworkflows/functions/program'
include { withdrawIndex } from './subworkflows/functions/report_index'
include { stagedFile ; stagedFolder ; stagedModel ; taskName } from './subworkflows/functions/staging'

workflow {
    if (params.help.toString() == 'true') {
        println(helpText())
    }
    else {
        BETAALIGN(checkedParameters(params, args, workflow.commandLine))
    }
}

workflow BETAALIGN {
    take:
    options

    main:
    def found = options.input ? findFamilies(options.input) : []
    def families = withCommands(withReference(withTree(found, options.tree), options.reference), options)
    def examples = options.like ? findFamilies(options.like, 'like') : []
    def model = stagedModel(options.model, options.esm_dir)
    checkOutdir(options, families, examples)
    prepareProgram(pythonModules(options), options)
    withdrawTables(options, families)

    def ch_model = channel.of([[id: options.model ? 'given' : 'shipped'], model])
    def ch_versions = channel.empty()
    def ch_failures = channel.empty()

    if (options.model == 'protein-esm' && !options.esm_dir) {
        BETAALIGN_DOWNLOAD([id: options.model])
        ch_model = BETAALIGN_DOWNLOAD.out.weights
        ch_versions = ch_versions.mix(BETAALIGN_DOWNLOAD.out.versions)
    }
    if (options.scenario || examples) {
        def source = examples
            ? stagedFolder(examples.collectEntries { family -> [taskName(family.id) + '.fa', family.fasta] })
            : stagedFile('scenario.toml', options.scenario)
        TRAIN_MODEL(source, ch_model, options)
        ch_model = TRAIN_MODEL.out.model
        ch_versions = ch_versions.mix(TRAIN_MODEL.out.versions)
    }
    if (families) {
        withdrawIndex(options.outdir.resolve('reports/index.html'))
        ALIGN_FAMILIES(families, ch_model, options)
        ch_failures = ALIGN_FAMILIES.out.failures
        ch_versions = ch_versions.mix(ALIGN_FAMILIES.out.versions)
    }

    // Bad families end the run last, once everything else is published.
    def ch_written = ch_versions.collect().map { reports -> writeVersions(options.outdir, reports) }
    ch_failures
        .collect()
        .map { failures -> "${failures.size()} of ${families.size()} families could not be aligned: see ${options.outdir.resolve('summary.tsv')}" }
        .combine(ch_written)
        .subscribe { message, _versions -> options.allow_failures ? log.warn(message) : error(message) }
}

// What the run needs beyond aligning.
def pythonModules(options) {
    def training = options.scenario || options.like
    def esm = options.model == 'protein-esm' || options.esm_dir
    def needs = [torch: training || esm || options.guide, transformers: esm, msasim: training]
    needs.findAll { _name, needed -> needed }.keySet() as List
}
