// Calls the pipeline's functions on each case of cases.json, so that one start of Nextflow serves them all.
include { batchesOf } from '../../../subworkflows/functions/batches'
include { findFamilies ; withCommands ; withReference } from '../../../subworkflows/functions/families'
include { checkedParameters ; helpText } from '../../../subworkflows/functions/parameters'
include { prepareProgram } from '../../../subworkflows/functions/program'
include { checkOutdir } from '../../../subworkflows/functions/outdir'
include { stagedModel } from '../../../subworkflows/functions/staging'

workflow {
    def cases = new groovy.json.JsonSlurper().parseText(file('cases.json').text)
    file('answers.json').text = groovy.json.JsonOutput.toJson(cases.collectEntries { name, given -> [name, answer(given)] })
    file('help.txt').text = helpText()
}

// The batches that the pipeline would start, as maps of id to file name, or its refusal.
def answer(given) {
    try {
        def options = checkedParameters([outdir: 'results', batch_size: 1000, skip_setup: true] + given - given.subMap('args'), given.args ?: [], workflow.commandLine)
        def families = withCommands(withReference(findFamilies(options.input), options.reference), options)
        stagedModel(options.model, options.esm_dir)
        checkOutdir(options, families, [])
        prepareProgram([], options)
        return batchesOf(families, options.batch_size).collect { batch ->
            batch.families.collectEntries { family -> [family.id, family.fasta.name] }
        }
    }
    catch (java.lang.reflect.InvocationTargetException refusal) {
        return org.codehaus.groovy.runtime.StackTraceUtils.extractRootCause(refusal).message
    }
}
