<tool id="betaalign_add" name="BetaAlign add" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>add sequences to a reference</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_0300"/> <!-- Sequence profile alignment -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#set $family = 'input/' + $label($sequences.element_identifier)
mkdir input &&
ln -s '$sequences' '$family' &&
ln -s '$reference' reference &&
@PREPARE_MODEL@
betaalign add '$family' --reference reference
    @RESULT_OPTIONS@
    @ENGINE_OPTIONS@
    @DIRECTION_OPTIONS@
    @ADDING_OPTIONS@
    ]]></command>
    <inputs>
        <param name="sequences" type="data" format="@SEQUENCE_FORMATS@" label="Sequences to add"/>
        <param argument="--reference" type="data" format="@SEQUENCE_FORMATS@" label="Reference" help="An alignment, whose columns stay as they are, or one sequence."/>
        <expand macro="adding"/>
        <expand macro="alphabet"/>
        <expand macro="unit"/>
        <expand macro="direction"/>
        <expand macro="model"/>
        <expand macro="result"/>
        <section name="advanced" title="Advanced options" expanded="false">
            <expand macro="draws"/>
            <expand macro="seed" help="The same inputs, options and seed give the same alignment."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="result_outputs"/>
        <expand macro="adding_outputs"/>
        <expand macro="direction_output"/>
    </outputs>
    <tests>
        <!-- The reference lacks a codon that three of the genes have, and one gene is reversed. -->
        <test expect_num_outputs="6">
            <param name="sequences" value="galaxy/genes.fasta" ftype="fasta"/>
            <param name="reference" value="galaxy/gene.genbank" ftype="genbank"/>
            <param name="keep_length" value="true"/>
            <param name="insertions" value="true"/>
            <conditional name="unit">
                <param name="kind" value="codons"/>
                <param name="genetic_code" value="2"/>
            </conditional>
            <param name="adjust_direction" value="true"/>
            <param name="format" value="a2m"/>
            <param name="report" value="true"/>
            <section name="advanced">
                <param name="samples" value="2"/>
            </section>
            <output name="alignment" ftype="a2m">
                <assert_contents>
                    <has_line_matching expression="ATGGCT[ACGT]{99}TAA" n="5"/>
                </assert_contents>
            </output>
            <output name="scores" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="name\t.*\tfaults"/>
                    <has_text_matching expression="\tyes\b" n="4"/>
                </assert_contents>
            </output>
            <output name="inserted_residues" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="\w+\t\d+\t[ACGT]{3}" n="3"/>
                </assert_contents>
            </output>
            <output name="reversed_sequences" ftype="txt">
                <assert_contents>
                    <has_line line="turned"/>
                </assert_contents>
            </output>
            <output name="sampled_alignments" ftype="txt">
                <assert_contents>
                    <has_text text="&lt;sample." n="2"/>
                </assert_contents>
            </output>
            <output name="html_report" ftype="html">
                <assert_contents>
                    <has_text text="genes_fasta&lt;/h1&gt;"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It places each new sequence in the columns of a reference: an alignment, or one sequence such as a GenBank genome.
Residues that fit no column get new columns. The reference's rows come first in the result.

@CODON_HELP@

@RESULT_HELP@
@ADDING_HELP@
- **Turned sequences**, if asked for. The header of each that was reverse-complemented, one a line.
    ]]></help>
    <expand macro="citations"/>
</tool>
