// Help and checks, both read from nextflow_schema.json.

def helpText() {
    def sections = schemaGroups().collect { group ->
        def lines = group['properties'].collect { name, rule ->
            def choices = rule['enum'] ? " One of: ${rule['enum'].join(', ')}." : ''
            def fallback = rule['default'] == null || rule.type == 'boolean' ? '' : " Default: ${rule['default']}."
            "  --${name.padRight(20)}${rule.description}${choices}${fallback}"
        }
        "${group.title}\n${lines.join('\n')}\n"
    }
    "Usage: nextflow run main.nf [--input SEQUENCES] [--scenario TOML | --like SEQUENCES] [-profile NAME,...]\n\n${sections.join('\n')}"
}

// The parameters as values of their schema's types, with files as paths.
def checkedParameters(given, arguments, commandLine) {
    // Nextflow itself leaves a 'true' among the arguments after -stub-run.
    def stray = arguments.find { argument -> argument != 'true' }
    if (stray) {
        error("Unexpected argument '${stray}'. Put a glob, or a name with spaces, in quotes.")
    }
    def rules = schemaGroups().collectEntries { group -> group['properties'] }
    checkUnknown(given.keySet().findAll { name -> !rules[name] }, commandLine)
    def options = given
        .findAll { name, _value -> rules[name] }
        .collectEntries { name, value -> [name, value == null ? null : checkedValue(name, value, rules[name])] }
    checkCombination(options)
    options
}

// A site's configuration has parameters of its own, and may read some from the command line, such as --project.
def checkUnknown(names, commandLine) {
    def foreign = names.findAll { name -> !siteConfigMatches('\\bparams\\.' + java.util.regex.Pattern.quote(name) + '\\b') }
    def typo = commandLine.findAll('(?<!\\S)--[^\\s=.]+').find { flag -> foreign.any { name -> spelling(name) == spelling(flag) } }
    if (typo) {
        error("${typo} is not a parameter of this pipeline. See --help.")
    }
    def unused = foreign.findAll { name -> !name.startsWith('config_profile_') }
    if (unused) {
        log.warn("These parameters are not used: ${unused.join(', ')}")
    }
}

// Nextflow may turn --an-option into anOption.
def spelling(name) {
    name.replace('-', '').toLowerCase(Locale.ROOT)
}

def siteConfigMatches(pattern) {
    def own = projectDir.resolve('conf/modules.config').toString()
    workflow.configFiles.any { config -> config.toString() != own && config.text =~ pattern }
}

def checkCombination(options) {
    def training = firstGiven(options, ['scenario', 'like'])
    def extra = firstGiven(options, ['report', 'scores', 'residue_confidence', 'codon', 'adjust_direction', 'rotate', 'min_confidence', 'mask_residues', 'refine'])
    def conflicts = [
        'Give --input, --scenario or both, or --like in place of --scenario. See --help.': !options.input && !training,
        'Give --scenario or --like, not both.': options.scenario && options.like,
        '--genetic_code needs --codon.': options.genetic_code && !options.codon,
        '--codon takes coding DNA or RNA, not --alphabet protein.': options.codon && options.alphabet == 'protein',
        '--codon needs a protein model, which --like cannot make from DNA. Run --like on the translations, and give its model as --model.': options.codon && options.like,
        '--keep_columns needs --refine.': options.keep_columns && !options.refine,
        '--esm_dir needs --model protein-esm, or a model that was trained from it.': options.esm_dir && !options.model,
        ("--${training} cannot start from a model that reads ESM-2."): training && (options.esm_dir || options.model == 'protein-esm'),
        ("--${extra} needs --input."): extra && !options.input,
    ]
    def conflict = conflicts.find { _message, holds -> holds }
    if (conflict) {
        error(conflict.key.toString())
    }
}

// The first of these options that is in force.
def firstGiven(options, names) {
    names.find { name -> name == 'parts' ? options.parts > 1 : options[name] != null && options[name] != false }
}

def schemaGroups() {
    new groovy.json.JsonSlurper().parseText(projectDir.resolve('nextflow_schema.json').text)['$defs'].values()
}

def checkedValue(name, value, rule) {
    def text = value.toString()
    if (rule.type == 'boolean') {
        return text in ['true', 'false'] ? text == 'true' : error("--${name} must be true or false, not '${text}'.")
    }
    if (text in ['true', '']) {
        error("--${name} needs a value.")
    }
    if (rule['enum'] && !rule['enum'].any { choice -> choice.toString() == text }) {
        error("--${name} must be one of ${rule['enum'].join(', ')}, not '${text}'.")
    }
    if (rule['enum'] || rule.anyOf?.any { choice -> choice['const'] == text }) {
        return rule.type == 'integer' ? text.toInteger() : text
    }
    if (rule.type != 'string') {
        def whole = rule.type == 'integer'
        if (!(whole ? text.isInteger() : text.isNumber()) || text.toBigDecimal() < rule.minimum) {
            error("--${name} must be a ${whole ? 'whole ' : ''}number of at least ${rule.minimum}, not '${text}'.")
        }
        if (rule.maximum && text.toBigDecimal() > rule.maximum) {
            error("--${name} must be at most ${rule.maximum}, not '${text}'.")
        }
        return whole ? text.toInteger() : text.toBigDecimal()
    }
    // Nextflow has already turned 007 into 7, so the name as typed is lost.
    if (value instanceof Number) {
        error("--${name} was read as the number ${text}. Put ./ before the name.")
    }
    def format = (rule.anyOf?.last() ?: rule).format
    format ? checkedPath(name, file(text, glob: false), format) : text
}

def checkedPath(name, path, format) {
    if (format == 'file-path' && !path.isFile()) {
        error("--${name}: ${path} is not a file.")
    }
    if (format == 'directory-path' && path.isFile()) {
        error("--${name}: ${path} is a file, not a folder.")
    }
    path
}
