// Checking a BAM file without staging it.

// The bytes of a BAM file with no more blocks than hold its header.
// Null if it does not start as BAM does; the check then gets all of it, to say what it is.
def headerOnly(bam) {
    def kept = new ByteArrayOutputStream()
    try {
        bam.withInputStream { stream -> skipHeader(inflated(stream, kept)) }
    }
    catch (Exception _fault) {
        return null
    }
    kept.write(endOf(bam))
    return kept.toByteArray()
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

// The magic, the text, and a name and length for each sequence (SAM specification, 4.2).
def skipHeader(content) {
    def number = { -> Integer.reverseBytes(content.readInt()) }
    assert new String(content.readNBytes(3)) == 'BAM' && content.read() == 1
    content.skipBytes(number.call())
    number.call().times { _i -> content.skipBytes(number.call() + 4) }
}

// Where a whole BAM has its end-of-file marker. Buckets and servers are read from the start only,
// so their files are taken to be whole until they are counted.
def endOf(bam) {
    def marker = '1f8b08040000000000ff0600424302001b0003000000000000000000'.decodeHex()
    if (bam.scheme != 'file') {
        return marker
    }
    return bam.withInputStream { stream ->
        stream.skip(bam.size() - marker.length)
        stream.readNBytes(marker.length)
    }
}
