// One index for the whole run. That of `betaalign align` knows only the families of one task.

def writeIndex(target, rows) {
    def lines = rows
        .toSorted { row -> rank(row) }
        .collect { row ->
            def address = URLEncoder.encode(row.id, 'UTF-8').replace('+', '%20')
            def name = row.status == 'failed' ? escaped(row.id) : "<a href=\"./${address}.html\">${escaped(row.id)}</a>"
            def figures = [row.mean_confidence, row.suspects, row.sequences, row.columns].collect { value -> figureCell(value, value == null ? -1 : value) }
            "<tr><td>${name}</td>${figureCell(row.pairs, rank(row))}${figures.join()}<td>${row.status}</td><td>${escaped(row.message)}</td></tr>"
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
tr > :nth-child(n+2):nth-last-child(n+3) { text-align: right }
th button { padding: 0; border: 0; background: none; color: LinkText; font: inherit; text-align: inherit; cursor: pointer }
[aria-sort=ascending] button::after { content: " ▲" / "" }
[aria-sort=descending] button::after { content: " ▼" / "" }
</style>
<h1>All families</h1>
<p>Aligned: ${rows.size() - failed}. Failed: ${failed}. Failures come first, then the least certain.
Pairs is the expected share of residue pairs that are right, and confidence the probability that a column is exactly right.
After masking, the figures here are of the kept columns.</p>
<table>
<tr><th>Family</th><th aria-sort="ascending">Pairs</th><th>Mean confidence</th><th>Suspect sequences</th><th>Sequences</th><th>Columns</th><th>Status</th><th>Message</th></tr>
${lines.join('\n')}
</table>
<script>
${projectDir.resolve('betaalign_plugin/report/assets/sorting.js').getText('UTF-8')}</script>
</html>
""",
        'UTF-8',
    )
}

// A family without pairs has nothing to doubt.
def rank(row) {
    row.status == 'failed' ? -1d : row.pairs == null ? Double.POSITIVE_INFINITY : row.pairs
}

def figureCell(value, order) {
    "<td data-value=\"${order}\">${escaped(value)}</td>"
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
