// Checking a BAM or CRAM file without staging it.

def hasReadableHeader(path) {
    return path.name.toLowerCase() ==~ /.*\.(bam|cram)/
}

// The bytes of such a file without its reads.
// Null if it does not start as its name says; the check then gets all of it, to say what it is.
def headerOnly(path) {
    def kept = new ByteArrayOutputStream()
    def keep = { stream -> path.name.toLowerCase().endsWith('.bam') ? keepBamHeader(stream, kept) : keepCramHeader(stream, kept) }
    def marker = null
    try {
        marker = path.withInputStream(keep).decodeHex()
    }
    catch (Exception _fault) {
        return null
    }
    kept.write(endOf(path, marker))
    return kept.toByteArray()
}

// The magic, the text, and a name and length for each sequence (SAM specification, 4.2).
// Returns the format's end-of-file marker.
def keepBamHeader(stream, kept) {
    def content = inflated(stream, kept)
    def number = { -> Integer.reverseBytes(content.readInt()) }
    expect(content.readNBytes(4), 'BAM\u0001')
    content.skipBytes(number.call())
    number.call().times { _i -> content.skipBytes(number.call() + 4) }
    return '1f8b08040000000000ff0600424302001b0003000000000000000000'
}

// The content of a BGZF stream (SAM specification, 4.1). Each block that is read goes to `kept`.
def inflated(stream, kept) {
    def nextBlock = { ->
        def head = stream.readNBytes(18)
        def block = new ByteArrayOutputStream()
        block.write(head)
        block.write(stream.readNBytes((head[16] & 255) + 256 * (head[17] & 255) + 1 - head.length))
        block.writeTo(kept)
        new java.util.zip.GZIPInputStream(new ByteArrayInputStream(block.toByteArray()))
    }
    return new DataInputStream(new SequenceInputStream([hasMoreElements: { -> true }, nextElement: nextBlock] as Enumeration))
}

// The file's definition and its first container (CRAM specification, 6 and 7). Returns the marker too.
def keepCramHeader(stream, kept) {
    def take = { size ->
        def bytes = stream.readNBytes(size)
        kept.write(bytes)
        bytes
    }
    // ITF-8: as many bytes follow the first as it has leading ones. Only small values are needed.
    def number = { ->
        def first = take.call(1)[0] & 255
        take.call([0x80, 0xc0, 0xe0, 0xf0].count { least -> first >= least })
        first
    }
    expect(take.call(4), 'CRAM')
    def hasChecksums = take.call(22)[0] >= 3 // the major version
    def size = Integer.reverseBytes(java.nio.ByteBuffer.wrap(take.call(4)).getInt())
    7.times { _i -> number.call() } // sequence, start, span, records, counter, bases, blocks
    number.call().times { _i -> number.call() } // where the blocks start
    take.call((hasChecksums ? 4 : 0) + size)
    return hasChecksums
        ? '0f000000ffffffff0fe0454f4600000000010005bdd94f0001000606010001000100ee63014b'
        : '0b000000ffffffff0fe0454f460000000001000001000606010001000100'
}

def expect(bytes, magic) {
    if (new String(bytes, 'ISO-8859-1') != magic) {
        throw new IOException('another format')
    }
}

// Where a whole file has its end-of-file marker. Buckets and servers are read from the start only,
// so their files are taken to be whole until they are counted.
def endOf(path, marker) {
    if (path.scheme != 'file') {
        return marker
    }
    return path.withInputStream { stream ->
        stream.skip(path.size() - marker.length)
        stream.readNBytes(marker.length)
    }
}
