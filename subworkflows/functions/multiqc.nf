// MultiQC's custom content. It shows text as HTML, so all of the user's is escaped.

include { escaped } from './report_index'

def multiqcFile(outdir, section) {
    outdir.resolve("multiqc/betaalign_${section}_mqc.json")
}

// An earlier run may have had a section that this one lacks.
def withdrawMultiqc(outdir) {
    if (!workflow.preview) {
        ['families', 'failures', 'confidence', 'suspects'].each { section -> multiqcFile(outdir, section).delete() }
    }
}

def writeMultiqc(outdir, rows) {
    def aligned = rows.findAll { row -> row.status == 'aligned' }
    def failures = rows.findAll { row -> row.status == 'failed' }.collect { row -> [family: row.id, cause: row.message] }
    def suspects = aligned.collectMany { row -> row.unrelated.collect { score -> [family: row.id, sequence: score.name, bits: score.bits] } }
    def sections = [
        families: familyTable(aligned),
        failures: listing('Failures', 'Families that could not be aligned.', failures),
        confidence: confidenceChart(aligned),
        suspects: listing('Suspect sequences', 'Sequences that show no homology to the rest of their family.', suspects),
    ]
    sections.findAll { _name, section -> section.data }.each { name, section ->
        def target = multiqcFile(outdir, name)
        def id = "betaalign_${name}".toString()
        def settings = section.pconfig + [id: id + '_plot', title: 'BetaAlign: ' + section.section_name]
        target.parent.mkdirs()
        target.text = groovy.json.JsonOutput.toJson([id: id, parent_id: 'betaalign', parent_name: 'BetaAlign'] + section + [pconfig: settings])
    }
}

def familyTable(rows) {
    def share = [min: 0, max: 1, format: '{:.3f}']
    def whole = [format: '{:,.0f}']
    def headers = [
        sequences: whole + [title: 'Sequences'],
        columns: whole + [title: 'Columns'],
        mean_confidence: share + [title: 'Mean confidence'],
        suspects: whole + [title: 'Suspects'],
        cs: share + [title: 'CS'],
        sp: share + [title: 'SP'],
        tc: share + [title: 'TC'],
    ]
    [
        section_name: 'Families',
        description: 'The aligned families.',
        plot_type: 'table',
        pconfig: [col1_header: 'Family'],
        headers: headers.findAll { name, _header -> rows.any { row -> row[name] != null } },
        data: rows.collectEntries { row -> [escaped(row.id), row.subMap(headers.keySet()).findAll { _name, value -> value != null }] },
    ]
}

// Rows are numbered, since MultiQC shortens the name of a row and merges those that then agree.
def listing(title, description, entries) {
    def most = 500
    [
        section_name: title,
        description: description + (entries.size() > most ? " These are the first ${most} of ${entries.size()}." : ''),
        plot_type: 'table',
        pconfig: [col1_header: 'Number', no_violin: true, sort_rows: false],
        data: entries.take(most).withIndex().collectEntries { entry, place ->
            ["${place + 1}".toString(), entry.collectEntries { name, text -> [name.capitalize(), escaped(text)] }]
        },
    ]
}

def confidenceChart(rows) {
    def counts = rows.findAll { row -> row.mean_confidence != null }.countBy { row -> Math.min((row.mean_confidence * 10) as Integer, 9) }
    [
        section_name: 'Confidence',
        description: 'Families by the mean confidence of their columns.',
        plot_type: 'bargraph',
        pconfig: [ylab: 'Families', cpswitch: false],
        data: counts ? (0..9).collectEntries { tenth -> ["${tenth / 10} to ${(tenth + 1) / 10}".toString(), [Families: counts[tenth] ?: 0]] } : [:],
    ]
}
