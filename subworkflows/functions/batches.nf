// The families of one command in batches of at most `limit`, as [id:, families:] maps.
def batchesOf(families, limit) {
    def uses = families.countBy { family -> family.reference?.toUriString() }
    def entries = families.collect { family ->
        def reference = family.reference?.toUriString()
        def shared = reference && uses[reference] > 1
        // A task takes a tree for each of its families, or a reference for each, or one for all, which is then copied once.
        def suffix = family.tree ? '-trees' : shared ? '-' + reference.md5() : ''
        def bytes = [family.fasta, shared ? null : family.reference].sum { source -> source?.exists() ? source.size() : 0 }
        [family: family, hash: new BigInteger(family.id.md5(), 16), suffix: suffix, bytes: bytes]
    }
    entries.groupBy { entry -> entry.suffix }.collectMany { suffix, alike ->
        halve(alike, limit, '').collect { batch -> batch + [id: batch.id + suffix] }
    }
}

// Each bit of the id's hash halves a batch that is too large, so a new family changes only the batch that it falls in.
def halve(entries, limit, bits) {
    def mostBytes = 2000000
    if (entries.size() == 1 || entries.size() <= limit && entries.sum { entry -> entry.bytes } <= mostBytes) {
        return [[id: "batch${bits}".toString(), families: entries.collect { entry -> entry.family }]]
    }
    entries
        .groupBy { entry -> entry.hash.testBit(bits.size()) ? '1' : '0' }
        .collectMany { bit, half -> halve(half, limit, bits + bit) }
}
