include { firstGiven } from './parameters'
include { readSampleSheet } from './sample_sheet'

// What --input or --like names, as [id:, fasta:, tree:, reference:, truth:] maps in order of id.
def findFamilies(input, option = 'input') {
    def path = file(input, glob: false)
    def families = path.isFile() && path.name ==~ /(?i).*\.[ct]sv/
        ? readSampleSheet(path)
        : sequenceFiles(input, path).collect { fasta -> [id: stem(fasta), fasta: fasta, origin: fasta] }
    if (!families) {
        error("--${option}: no sequence files in '${input}'.")
    }
    checkIds(families)
    families.collect { family -> family.subMap('id', 'fasta', 'tree', 'reference', 'truth') }.sort { family -> family.id }
}

def withTree(families, tree) {
    if (tree && (families.size() != 1 || families[0].tree)) {
        error('--tree is for one family that has none. For more, use the tree column of a sample sheet.')
    }
    tree ? [families[0] + [tree: tree]] : families
}

def withReference(families, reference) {
    if (reference && (!families || families.any { family -> family.reference || family.tree || family.truth })) {
        error('--reference needs --input, whose families must have no reference or tree of their own.')
    }
    reference ? families.collect { family -> family + [reference: reference] } : families
}

// Gives each family the command of BetaAlign that it goes to.
def withCommands(families, options) {
    def result = families.collect { family ->
        family + [command: family.reference ? (options.guide ? 'guide' : 'add') : (options.refine ? 'refine' : 'align')]
    }
    def adding = firstGiven(options, ['guide', 'keep_length'])
    if (adding && !result.any { family -> family.reference }) {
        error("--${adding} needs --reference, or a sample sheet with references to add to.")
    }
    def scored = result.find { family -> family.truth }
    def masking = firstGiven(options, ['min_confidence', 'mask_residues'])
    if (scored && masking) {
        error("--${masking} drops letters, so '${scored.id}' could not be scored against its reference.")
    }
    def treed = result.find { family -> family.tree && family.command != 'align' }
    if (treed) {
        error("A guide tree does not apply to '${treed.id}', which goes to betaalign ${treed.command}.")
    }
    checkLacking(result.groupBy { family -> family.command }, options)
    result
}

// An option that says what the sequences are must reach every family. Any other must reach at least one.
def checkLacking(byCommand, options) {
    def lacking = [
        align: [],
        refine: ['adjust_direction', 'rotate', 'segment_size', 'parts'],
        add: ['rotate', 'segment_size', 'parts', 'refine'],
        guide: ['codon', 'adjust_direction', 'rotate', 'segment_size', 'parts', 'refine', 'model', 'scenario', 'like'],
    ]
    byCommand.each { command, families ->
        def refused = lacking[command].findAll { name ->
            name in ['codon', 'adjust_direction', 'rotate'] || byCommand.keySet().every { other -> name in lacking[other] }
        }
        def unfit = firstGiven(options, refused)
        if (unfit) {
            error("--${unfit} does not apply to '${families[0].id}', which goes to betaalign ${command}.")
        }
    }
}

def sequenceFiles(input, path) {
    if (path.isFile()) {
        return [path]
    }
    def found = path.isDirectory() ? java.nio.file.Files.list(path).withCloseable { entries -> entries.toList() } : files(input).findAll { match -> match != path }
    found.findAll { entry -> !entry.isDirectory() && !entry.name.startsWith('.') }.sort()
}

// The name that `betaalign align` gives a file's results in a folder.
def stem(fasta) {
    fasta.name.replaceFirst(/(?i)\.(gz|bz2|xz|zst)$/, '').replaceFirst(/(?<=.)\.[^.]+$/, '')
}

// An id becomes a file name.
def checkIds(families) {
    def unfit = families.find { family -> family.id =~ '^\\.|[/\\\\\\p{Cntrl}]' || family.id.getBytes('UTF-8').size() > 240 }
    if (unfit) {
        error("${unfit.origin}: the id cannot name a file. It must have at most 240 bytes, no leading dot, and no slash, backslash or control character.")
    }
    def encoder = java.nio.charset.Charset.forName(System.getProperty('sun.jnu.encoding')).newEncoder()
    def foreign = families.find { family -> !encoder.canEncode(family.id) }
    if (foreign) {
        error("${foreign.origin}: Java cannot write this id as a file name in the current locale. Set LC_ALL=C.UTF-8.")
    }
    def twins = families.groupBy { family -> family.id }.values().find { group -> group.size() > 1 }
    if (twins) {
        error("Two families have the id '${twins[0].id}': ${twins[0].origin} and ${twins[1].origin}.")
    }
}
