<tool id="betaalign_merge" name="BetaAlign merge" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>join alignments</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_0492"/> <!-- Multiple sequence alignment -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
## Each has a folder of its own, since two datasets may have one name.
#for $number, $alignment in enumerate($alignments, 1)
    mkdir $number &&
    ln -s '$alignment' '$number/$label($alignment.element_identifier)' &&
#end for
@PREPARE_MODEL@
betaalign merge
    #for $number, $alignment in enumerate($alignments, 1)
        '$number/$label($alignment.element_identifier)'
    #end for
    @RESULT_OPTIONS@
    @ENGINE_OPTIONS@
    ]]></command>
    <inputs>
        <param name="alignments" type="data" format="@ALIGNMENT_FORMATS@" multiple="true" min="2" label="Alignments" help="Two or more, or a collection. Their rows keep this order."/>
        <expand macro="alphabet"/>
        <expand macro="unit"/>
        <expand macro="model"/>
        <expand macro="result"/>
    </inputs>
    <outputs>
        <expand macro="result_outputs"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="alignments" value="galaxy/halves-1.fasta,galaxy/halves-2.fasta" ftype="fasta"/>
            <param name="format" value="phylip"/>
            <param name="min_confidence" value="0"/>
            <output name="alignment" ftype="phylip">
                <assert_contents>
                    <has_line line="4 32"/>
                    <has_line_matching expression="piece +-----RAQRDEILWHCYFGIKAGDLE------"/>
                </assert_contents>
            </output>
            <output name="column_map" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="33"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It joins alignments of related sequences into one, in which each keeps its own columns. Stockholm's annotation stays
where it still holds, and the job's standard error says what was dropped.

@RESULT_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
