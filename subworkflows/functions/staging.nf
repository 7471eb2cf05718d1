// Nextflow stages each file with several shell commands, which is slow for thousands of files and expands
// a $ in a name. So tasks get copies of the user's files, in one folder and under names of our choosing.

// A folder that holds each of `sources` under its key. A resumed run gets the same one if no source has changed.
def stagedFolder(sources) {
    def states = sources.collect { name, source ->
        [name, source.toUriString()] + (source.canRead() ? [source.size(), source.lastModified()] : [])
    }
    def folder = workflow.workDir.resolve('inputs/' + [workflow.sessionId, states].toString().md5())
    def complete = folder.resolveSibling("${folder.name}.complete")
    if (!complete.exists() || !folder.exists()) {
        sources.keySet().collect { name -> folder.resolve(name).parent }.toSet().each { parent -> parent.mkdirs() }
        // The empty stand-in for an unreadable file fails as one family.
        sources.each { name, source -> source.canRead() ? source.copyTo(folder.resolve(name)) : folder.resolve(name).setText('') }
        complete.text = ''
    }
    folder
}

def stagedFile(name, source) {
    stagedFolder([(name): source]).resolve(name)
}

// What the modules take as a model: nothing, a file, the folder of ESM-2, or those two.
def stagedModel(model, esmDir) {
    def names = ['config.json', 'vocab.txt', 'model.safetensors']
    def missing = esmDir ? names.find { name -> !esmDir.resolve(name).isFile() } : null
    if (missing) {
        error("--esm_dir: ${esmDir} has no ${missing}. `betaalign download -o DIR` makes such a folder.")
    }
    def weights = model instanceof Path ? [stagedFile('model.safetensors', model)] : []
    weights + (esmDir ? [stagedFolder(names.collectEntries { name -> ['esm2/' + name, esmDir.resolve(name)] }).resolve('esm2')] : [])
}

// A family's name inside a task, which its report shows. It is the id, unless --summary would garble that or confuse two.
def taskName(id) {
    id =~ "^' *[=+@-]|\\p{C}|(?! )\\p{Z}" ? id.md5() : id
}
