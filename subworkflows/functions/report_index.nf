// One index for the whole run. That of `betaalign align` knows only the families of one task.

def writeIndex(target, rows) {
    def lines = rows
        .toSorted { row -> row.status == 'failed' ? -1 : row.mean_confidence ?: 0 }
        .collect { row ->
            def address = URLEncoder.encode(row.id, 'UTF-8').replace('+', '%20')
            def name = row.status == 'failed' ? escaped(row.id) : "<a href=\"./${address}.html\">${escaped(row.id)}</a>"
            def cells = [name] + [row.status, row.sequences, row.columns, row.mean_confidence, row.message].collect { value -> escaped(value) }
            "<tr><td>${cells.join('</td><td>')}</td></tr>"
        }
    def failed = rows.count { row -> row.status == 'failed' }
    target.parent.mkdirs()
    target.setText(
        indexOpening() + """<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse }
td, th { padding: .3rem .7rem; border-bottom: 1px solid #8884; text-align: left; vertical-align: top }
tr > :nth-child(n+3):not(:last-child) { text-align: right }
</style>
<h1>All families</h1>
<p>Aligned: ${rows.size() - failed}. Failed: ${failed}. Failures come first, then the least certain.
After masking, the figures here are of the kept columns.</p>
<table>
<tr><th>Family</th><th>Status</th><th>Sequences</th><th>Columns</th><th>Mean confidence</th><th>Message</th></tr>
${lines.join('\n')}
</table>
</html>
""",
        'UTF-8',
    )
}

// An earlier run's index would link to reports that this run removes. Any other page of that name stays.
def withdrawIndex(path) {
    if (!workflow.preview && path.isFile() && path.getText('UTF-8').startsWith(indexOpening())) {
        path.delete()
    }
}

def indexOpening() {
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>BetaAlign: all families of the run</title>\n'
}

def escaped(value) {
    value == null ? '' : groovy.xml.XmlUtil.escapeXml(value.toString())
}
