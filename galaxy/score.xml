<tool id="betaalign_score" name="BetaAlign score" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>alignments against their references</description>
    <macros>
        <import>macros.xml</import>
        <token name="@FORMATS@">fasta,fasta.gz,fasta.bz2,clustal,stockholm,phylip,nex,nexus,a2m</token>
    </macros>
    <expand macro="program" operation="operation_0259"/> <!-- Sequence alignment comparison -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#if $pairs.kind == 'datasets'
    ln -s '$pairs.test' test &&
    ln -s '$pairs.reference' reference &&
#else
    mkdir test reference &&
    #for $number, $name in enumerate($pairs.reference.keys(), 1)
        ln -s '$pairs.reference[$name]' 'reference/${number}_${label($name)}' &&
        #if $name in $pairs.test.keys()
            ln -s '$pairs.test[$name]' 'test/${number}_${label($name)}' &&
        #end if
    #end for
#end if
betaalign score test reference $features $as_json > scores
    ]]></command>
    <inputs>
        <conditional name="pairs">
            <param name="kind" type="select" label="Score">
                <option value="datasets" selected="true">One alignment</option>
                <option value="collections">A collection of alignments, with their means</option>
            </param>
            <when value="datasets">
                <param name="test" type="data" format="@FORMATS@" label="Alignment"/>
                <param name="reference" type="data" format="@FORMATS@" label="Reference alignment"/>
            </when>
            <when value="collections">
                <param name="test" type="data_collection" collection_type="list" format="@FORMATS@" label="Alignments"/>
                <param name="reference" type="data_collection" collection_type="list" format="@FORMATS@" label="Reference alignments" help="They pair up by element name. One without an alignment scores 0."/>
            </when>
        </conditional>
        <param argument="--features" type="boolean" truevalue="--features" falsevalue="" checked="false" label="Add the bias in gap statistics" help="How far the number, length and sharing of gaps are from the reference's."/>
        <param name="as_json" argument="--json" type="boolean" truevalue="--json" falsevalue="" checked="false" label="Write JSON in place of a table"/>
    </inputs>
    <outputs>
        <data name="scores" format="txt" from_work_dir="scores" label="${tool.name} on ${on_string}: scores">
            <change_format>
                <when input="as_json" value="--json" format="json"/>
            </change_format>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="pairs">
                <param name="kind" value="collections"/>
                <param name="test">
                    <collection type="list">
                        <element name="it's $one" value="references/protein-1.fa" ftype="fasta"/>
                    </collection>
                </param>
                <param name="reference">
                    <collection type="list">
                        <element name="missing" value="references/protein-2.fa" ftype="fasta"/>
                        <element name="it's $one" value="references/protein-1.fa" ftype="fasta"/>
                    </collection>
                </param>
            </conditional>
            <param name="features" value="true"/>
            <param name="as_json" value="true"/>
            <output name="scores" ftype="json">
                <assert_contents>
                    <has_text text="&quot;families&quot;: 2, &quot;invalid&quot;: 1, &quot;cs&quot;: 0.5"/>
                    <has_text text="&quot;deviation&quot;: 0.0"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="pairs">
                <param name="kind" value="datasets"/>
                <param name="test" value="references/protein-1.fa" ftype="fasta"/>
                <param name="reference" value="references/protein-2.fa" ftype="fasta"/>
            </conditional>
            <assert_stderr>
                <has_text text="betaalign: error: test: "/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

It compares alignments from any aligner with references, such as the true alignments from **BetaAlign simulate**. Rows
pair up by the first word of their header.

- **CS** is the share of the reference's columns that are found exactly, gaps included.
- **SP** is the share of its aligned pairs of residues that are found.
- **TC** is the share of its columns of two or more residues that have those in one column.

SP and TC leave out the residues that a reference has in lower case.

The **bias in gap statistics** sets the alignment's length and its gaps, counted by size and by how many rows share
them, beside the reference's. Judge it on a collection of many families, and not by the features that are marked rare.
    ]]></help>
    <expand macro="citations"/>
</tool>
