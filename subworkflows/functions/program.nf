include { siteConfigMatches } from './parameters'

// Sees to it that the tasks will find BetaAlign, with these Python modules. No task does this, as nodes often lack a network.
def prepareProgram(modules, options) {
    if (runsNatively(options)) {
        runOrStop(['python3', projectDir.resolve('scripts/prepare_pipeline.py')] + (workflow.stubRun ? [] : modules))
    }
    else if (workflow.containerEngine in ['apptainer', 'singularity'] && !skipsSetup(options)) {
        checkImageFiles(modules)
    }
}

def runsNatively(options) {
    !skipsSetup(options) && !workflow.containerEngine && !workflow.session.condaConfig.isEnabled()
}

def skipsSetup(options) {
    options.skip_setup.toString() == 'true' || workflow.preview || workflow.workDir.scheme != 'file'
}

def checkImageFiles(modules) {
    def names = ('transformers' in modules ? [] : ['betaalign']) + ('torch' in modules ? ['betaalign-train'] : [])
    def absent = names.collect { name -> projectDir.resolve("containers/${name}.sif") }.find { image -> !image.exists() }
    if (absent && !siteConfigMatches('\\b(container|image)\\s*=')) {
        error("${absent} does not exist. Build it as ${projectDir.resolve('docs/containers.md')} says, set ${workflow.containerEngine}.enabled = false, or give --skip_setup if you name other images.")
    }
}

// Logs the command's progress, and ends the run with its complaint.
def runOrStop(words, progress = true) {
    def child = new ProcessBuilder(['env'] + words.collect { word -> word.toString() }).start()
    child.inputStream.eachLine { line -> progress ? log.info(line) : log.debug(line) }
    def complaint = child.errorStream.text.trim()
    if (child.waitFor() == 127) {
        error("${words[0]} is not on PATH. Put it there, use -profile conda or a container, or give --skip_setup if the tasks have all they need.")
    }
    if (child.exitValue() != 0) {
        error(complaint)
    }
}
