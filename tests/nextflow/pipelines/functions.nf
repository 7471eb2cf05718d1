// Calls the pipeline's functions on each case of cases.json, so that one start of Nextflow serves them all.
include { batchesOf } from '../../../subworkflows/functions/batches'
include { findFamilies ; withReference } from '../../../subworkflows/functions/families'
include { checkedParameters } from '../../../subworkflows/functions/parameters'
include { prepareOutdir } from '../../../subworkflows/functions/results'
include { stagedModel } from '../../../subworkflows/functions/staging'

workflow {
    def cases = new groovy.json.JsonSlurper().parseText(file('cases.json').text)
    file('answers.json').text = groovy.json.JsonOutput.toJson(cases.collectEntries { name, given -> [name, answer(given)] })
}

// The batches that the pipeline would start, as maps of id to file name, or its refusal.
def answer(given) {
    try {
        def options = checkedParameters([outdir: 'results', batch_size: 1000] + given, [])
        def families = withReference(findFamilies(options.input), options)
        stagedModel(options.model, options.esm_dir)
        prepareOutdir(options, families, [])
        return batchesOf(families, options.batch_size).collect { batch ->
            batch.families.collectEntries { family -> [family.id, family.fasta.name] }
        }
    }
    catch (java.lang.reflect.InvocationTargetException refusal) {
        return org.codehaus.groovy.runtime.StackTraceUtils.extractRootCause(refusal).message
    }
}
